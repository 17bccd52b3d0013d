import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import {
  arrange,
  ask,
  freePort,
  newKeyFile,
  recordingLogger,
  startSource,
  startWorker,
} from "../../test/fixtures.ts";

const never = 600_000;

/** Leads to `port`. `strand` hangs up on one side of each connection, and leaves the other waiting. */
async function startRelay(port: number) {
  const pairs: { caller: Socket; called: Socket }[] = [];
  const server = createServer((caller) => {
    const called = connect(port, "127.0.0.1");
    for (const socket of [caller, called]) socket.on("error", () => {});
    called.on("error", () => caller.destroy());
    caller.pipe(called).pipe(caller);
    pairs.push({ caller, called });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const { caller, called } of pairs) for (const socket of [caller, called]) socket.destroy();
    server.close();
  });
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`,
    strand() {
      for (const { caller } of pairs) caller.unpipe().destroy();
    },
  };
}

test.for(["the worker dials", "both dial a hub"] as const)(
  "when %s, a second worker with the key is refused, and both sides say why",
  async (direction) => {
    const logger = recordingLogger();
    const { peer, pair, start } = await arrange(direction, { logger });
    const keyFile = newKeyFile();
    await (await start({ join: await pair(), keyFile })).connected();
    const link = await peer.connected();

    const second = await start({ keyFile });

    await expect(second.done).rejects.toThrow('Two workers have the key of "box"');
    await expect.poll(() => logger.lines.join()).toContain("Two workers have the key of");
    expect(await ask(link.open("echo"), "still here")).toBe("still here");
  },
);

test("a worker that listens refuses a second source with the first one's id, until the first has gone", async () => {
  const [logger, workerLogger] = [recordingLogger(), recordingLogger()];
  const { source, records, peer, pair, start } = await arrange("the source dials", { id: "one" });
  await (await start({ join: await pair(), logger: workerLogger })).connected();
  const link = await peer.connected();

  const second = startSource({ records, id: "one", logger });
  await second.dialAll();

  for (const { lines } of [logger, workerLogger])
    await expect.poll(() => lines.join()).toContain("Two sources with the same id");
  expect(await ask(link.open("echo"), "still here")).toBe("still here");
  await source.close();
  expect(await ask((await second.peer("box").connected()).open("echo"), "now")).toBe("now");
});

// With `never`, only the way under test can let the newer link in.
test.for([
  ["reconnects", { silenceMs: never, rivalMs: never }],
  ["restarts", { silenceMs: never, rivalMs: 50 }],
] as const)(
  "a worker that %s replaces a link whose death the source has not seen",
  async ([how, timings]) => {
    const source = startSource({ timings });
    const relay = await startRelay((await source.listen({ port: 0 })).port);
    const [keyFile, peer] = [newKeyFile(), source.peer("box")];
    const worker = await startWorker({
      join: await source.pair("box", { url: relay.url }),
      keyFile,
    });
    await worker.connected();
    const old = await peer.connected();

    relay.strand();
    if (how === "restarts") await worker.close().then(() => startWorker({ keyFile }));

    await expect.poll(() => old.closed.aborted).toBe(true);
    expect(await ask((await peer.connected()).open("echo"), "back")).toBe("back");
  },
);

test.for([
  ["reconnects", { silenceMs: never, rivalMs: never }],
  ["restarts", { silenceMs: never, rivalMs: 50 }],
] as const)(
  "a source that %s replaces a link whose death the worker has not seen",
  async ([how, timings]) => {
    const { source, records } = await arrange("the source dials", { id: "one" });
    const port = await freePort();
    const relay = await startRelay(port);
    const join = await source.pair("box", { dial: relay.url });
    await (await startWorker({ join, listen: { port }, timings })).connected();
    const old = await source.peer("box").connected();

    relay.strand();
    if (how === "restarts") await source.close();
    const current = how === "restarts" ? startSource({ records, id: "one" }) : source;
    await current.dialAll();

    await expect.poll(() => old.closed.aborted).toBe(true);
    expect(await ask((await current.peer("box").connected()).open("echo"), "back")).toBe("back");
  },
);
