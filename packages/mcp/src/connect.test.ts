import { spawn } from "node:child_process";
import { once } from "node:events";
import { inspect } from "node:util";
import { type Clock, systemClock } from "@farhand/core";
import { expect, test } from "vitest";
import { call, entry, startBench, stdio } from "../fixtures/bench.ts";
import { mcpLimits } from "./limits.ts";

const secret = "marker-3f9a1c7e";

test("lists every page of tools, past lines on stdout that are no messages", async () => {
  await using bench = await startBench();
  const { tools } = await bench.connect([entry(stdio())]);
  expect(tools.map(({ name }) => name).join(" ")).toBe("s-reply s-env s-hang s-die s-big s-noisy");
});

test.for([
  { approvalMode: "always", asks: [true, true] },
  { approvalMode: "never", asks: [false, false] },
  { approvalMode: "specify", asks: [true, false] },
] as const)("offers only allowed tools, asking as $approvalMode says", async (row) => {
  await using bench = await startBench();
  const { tools } = await bench.connect([
    entry(stdio(), {
      approvalMode: row.approvalMode,
      allowedTools: ["reply", "env"],
      neverRequireApprovalTools: ["env"],
    }),
  ]);
  expect(tools.map(({ needsApproval }) => needsApproval)).toEqual(row.asks);
});

test("an allowed tool that the server lacks is an error", async () => {
  await using bench = await startBench();
  await expect(bench.connect([entry(stdio(), { allowedTools: ["repyl"] })])).rejects.toThrow(
    /has no tool repyl.*It has: reply/,
  );
  expect(await bench.running()).toEqual([]);
});

test("a server inherits nothing from this process's environment", async () => {
  await using bench = await startBench();
  const mcp = await bench.connect([entry({ ...stdio(), env: { OWN: "1" } })], {
    env: { BASE: "2", UNSET: undefined },
  });
  const env: unknown = JSON.parse((await call(mcp, "env")).output);
  expect(env).toMatchObject({ OWN: "1", BASE: "2" });
  for (const name of ["PATH", "HOME", "UNSET"]) expect(env).not.toHaveProperty(name);
});

test("a server that fails is named, with the end of its stderr, and the others end", async () => {
  await using bench = await startBench();
  const broken = { ...stdio("--crash", `--dsn=db://u:${secret}-2@h`), env: { API_TOKEN: secret } };

  const error = await bench
    .connect([
      entry(stdio()),
      entry(stdio("--mute"), { serverName: "slow" }),
      entry(broken, { serverName: "broken" }),
    ])
    .catch((error: unknown) => error);

  expect(error).toMatchObject({ code: "runtime_failed" });
  expect(String(error)).toMatch(/broken: it exited with code 2.*bad key \[redacted] in --crash/s);
  expect(String(error).length).toBeLessThan(2200);
  expect(inspect(error, { depth: null })).not.toContain("marker");
  expect(await bench.running()).toEqual([]);
});

test("a command that does not exist is named", async () => {
  await using bench = await startBench();
  await expect(bench.connect([entry({ command: "no-such-program" })])).rejects.toThrow(
    /server s: the command no-such-program.* was not found/,
  );
});

test.for(["time limit", "signal"])("a silent server is ended at the %s", async (how) => {
  await using bench = await startBench();
  let expire = () => {};
  const clock: Clock = {
    ...systemClock,
    after(ms, callback) {
      if (ms === mcpLimits.connectMs) expire = callback;
      return systemClock.after(ms, callback);
    },
  };
  const stop = new AbortController();
  const connecting = bench.connect([entry(stdio("--mute"))], { clock, signal: stop.signal });
  await expect.poll(bench.running).toHaveLength(1);

  if (how === "signal") stop.abort(new Error("Stopped."));
  else expire();

  await expect(connecting).rejects.toThrow(how === "signal" ? /^Stopped/ : /not ready within 60 s/);
  expect(await bench.running()).toEqual([]);
});

test("a cancelled call tells the server, which goes on serving", async () => {
  await using bench = await startBench();
  const stop = new AbortController();
  const mcp = await bench.connect([entry(stdio())], { signal: stop.signal });
  const hanging = call(mcp, "hang", {}, stop.signal);
  await expect.poll(() => bench.ledger("call")).toHaveLength(1);

  stop.abort();

  expect((await hanging).status).toBe("interrupted");
  expect((await call(mcp, "noisy")).status).toBe("succeeded");
  expect(await bench.ledger("cancelled")).toHaveLength(1);
  expect(await bench.ledger("pid")).toHaveLength(1);
});

test("a server's death ends its calls, repeats none, and the next calls start one more", async () => {
  await using bench = await startBench();
  const mcp = await bench.connect([entry({ ...stdio(), env: { API_TOKEN: secret } })]);

  for (const result of await Promise.all([call(mcp, "hang"), call(mcp, "die")])) {
    expect(result.status).toBe("interrupted");
    expect(result.output).toMatch(/outcome is unknown.*code 3.*dying with \[redacted]/s);
  }

  const next = await Promise.all([call(mcp, "env"), call(mcp, "env")]);
  expect(next).toMatchObject([{ status: "succeeded" }, { status: "succeeded" }]);
  expect(await bench.ledger("call")).toEqual(["call hang", "call die", "call env", "call env"]);
  expect(await bench.ledger("pid")).toHaveLength(2);
});

test("a tool's error loses its secrets, and input that is no object is not sent", async () => {
  await using bench = await startBench();
  const mcp = await bench.connect([entry({ ...stdio(), env: { API_TOKEN: secret } })]);
  const content = [{ type: "text", text: `bad ${secret}` }];
  expect(await call(mcp, "reply", { isError: true, content })).toEqual({
    status: "failed",
    output: "bad [redacted]",
  });
  expect((await call(mcp, "reply", [1])).output).toMatch(/expected an object/);
  expect(await bench.ledger("call")).toHaveLength(1);
});

test("results and messages are bounded", async () => {
  await using bench = await startBench();
  const mcp = await bench.connect([entry(stdio())]);
  expect((await call(mcp, "big", { length: 9e6 })).output).toMatch(/^s-big ran.*over 8 MiB/);
  expect((await call(mcp, "big", { length: 34e6 })).output).toMatch(/over 32 MiB/);
  expect((await call(mcp, "big", { length: 1 })).output).toBe('"x"');
});

test.for([["--child"], ["--child", "--stubborn"]])(
  "closing ends open calls, the server and its children: %s %s",
  async (flags) => {
    await using bench = await startBench();
    const mcp = await bench.connect([entry(stdio(...flags))]);
    const hanging = call(mcp, "hang");
    await expect.poll(() => bench.ledger("call")).toHaveLength(1);
    expect(await bench.running()).toHaveLength(2);

    await mcp.close();

    expect((await hanging).status).toBe("interrupted");
    expect(await bench.running()).toEqual([]);
    expect((await call(mcp, "env")).output).toMatch(/not sent.*is closed/);
  },
);

function runParent(body: string) {
  const index = JSON.stringify(new URL("index.ts", import.meta.url));
  const code = `const { connectMcp } = await import(${index}); ${body}`;
  return spawn(process.execPath, ["-C", "@farhand/source", "--input-type=module", "-e", code]);
}

test("a stubborn server and its children do not outlive a parent killed with SIGKILL", async () => {
  await using bench = await startBench();
  const entries = [entry(stdio("--child", "--stubborn"))];
  using parent = runParent(`
    const options = { cwd: ${JSON.stringify(bench.cwd)}, env: {}, policy: { trusted: true } };
    await connectMcp(${JSON.stringify(entries)}, { ...options, signal: new AbortController().signal });
    console.log("ready");`);
  await once(parent.stdout, "data");
  expect(await bench.running()).toHaveLength(2);

  parent.kill("SIGKILL");

  await expect.poll(bench.running).toEqual([]);
});

test("with no entries the MCP library is not loaded", async () => {
  using parent = runParent(`
    await connectMcp([], { env: {}, signal: new AbortController().signal });
    const session = new (await import("node:inspector")).Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => console.log(params.url));
    session.post("Debugger.enable");`);
  const loaded = (await parent.stdout.setEncoding("utf8").toArray()).join("");
  expect(loaded).toContain("connect.ts");
  expect(loaded).not.toContain("@modelcontextprotocol");
});
