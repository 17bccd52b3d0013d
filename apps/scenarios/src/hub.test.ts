import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { issueCertificate, startConnectProxy } from "./support/private-network.ts";
import { freePort } from "./support/processes.ts";
import { bash, echoResult, stalled } from "./support/replies.ts";

// The tests follow on from each other, as one deployment's life.
describe("with a hub that can be reached only through a CONNECT proxy, and a private CA", () => {
  const resources = new AsyncDisposableStack();
  let cluster, proxy, tls, network, port, hub, serve, root;
  const directory = async (name: string) => {
    await mkdir(join(cluster.directory, name), { recursive: true });
    return join(cluster.directory, name);
  };
  async function startHub() {
    const args = ["hub", "--listen", `127.0.0.1:${port}`, "--cert", tls.cert, "--key", tls.key];
    hub = cluster.spawnIn(await directory("hub"), args);
    return (await hub.printed(/token in (.+)/))[1];
  }
  const startWorker = async (name: string, code: string, env) =>
    cluster.spawnIn(await directory(name), ["worker", "--join", code, "--root", root], env);
  const run = (prompt: string) => cluster.run(prompt, "box", "--approve", "all");

  beforeAll(async () => {
    proxy = resources.use(await startConnectProxy("hub.test"));
    cluster = resources.use(await Cluster.start());
    [port, root] = [await freePort(), await directory("root")];
    tls = await issueCertificate(cluster.directory, "hub.test");
    network = { https_proxy: proxy.url, NODE_EXTRA_CA_CERTS: tls.ca };
    cluster.env = { ...network, FARHAND_HUB_TOKEN: await readFile(await startHub(), "utf8") };
    serve = await cluster.serve("--hub", `wss://hub.test:${port}`);
    cluster.env = network;
  });
  afterAll(() => resources.disposeAsync());

  test("a worker joins and works, and is told what it lacks until then", async () => {
    const code = (await cluster.cli("pair", "box")).stdout;
    const lacking = [
      [{ https_proxy: proxy.url }, /through the proxy .*NODE_EXTRA_CA_CERTS/],
      [{ ...network, https_proxy: proxy.address }, /wants a user and a password/],
    ];
    for (const [env, advice] of lacking) {
      await using worker = await startWorker("box", code, env);
      await worker.printed(advice);
      expect(worker.stderr).not.toContain("pass%40word");
    }
    await (await startWorker("box", code, network)).printed(/is online/);

    cluster.model.enqueue(bash("pwd"), echoResult);
    const turn = run("Where?");
    expect(await turn.exited).toBe(0);
    expect(turn.lines.at(-1).text).toContain(root);
  });

  test("the proxy may itself speak TLS", async () => {
    await using secure = await startConnectProxy("hub.test", tls);
    const code = (await cluster.cli("pair", "secure")).stdout;
    await using worker = await startWorker("secure", code, { ...network, https_proxy: secure.url });
    expect(await worker.printed(/is online|Cannot reach.*/)).toContain("is online");
  });

  test("killing the hub in a tool call, and again in the answer, loses nothing", async () => {
    const gate = Promise.withResolvers<void>();
    cluster.model.enqueue(
      bash("echo ran >> runs; until [ -e go ]; do sleep 0.05; done; echo finished"),
      (request) => stalled(`${echoResult(request)} Head.`, gate.promise, " Tail.")(request),
    );
    const turn = run("Go.");
    await expect.poll(() => readdir(root), { timeout: 30_000 }).toContain("runs");
    await hub.kill();
    await writeFile(join(root, "go"), "");
    await startHub();
    await turn.printed(/Head/);
    await hub.kill();
    gate.resolve();
    await startHub();

    expect(await turn.exited).toBe(0);
    const { text, chatId } = turn.lines.at(-1);
    expect(text).toMatch(/^Result: finished.* Head\. Tail\.$/s);
    expect(await readFile(join(root, "runs"), "utf8")).toBe("ran\n");
    const events = await cluster.events(chatId);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.filter(({ type }) => type === "tool.ended")).toHaveLength(1);
    expect(await readdir(await directory("hub"))).toEqual(["hub-token"]);
  });

  test("with no serve, a command takes calls from the hub itself, or says why it cannot", async () => {
    await serve.kill("SIGTERM");
    cluster.model.enqueue("Alone.");
    const alone = run("Go.");
    expect(await alone.exited).toBe(0);
    expect(alone.lines.at(-1).text).toBe("Alone.");

    const replaced = { ...network, FARHAND_HUB_TOKEN: "x".repeat(32) };
    const refused = cluster.spawnIn(cluster.home, ["workers"], replaced);
    await refused.exited;
    expect(refused.stderr).toContain("does not admit");

    await hub.kill();
    const stranded = run("Go.");
    expect(await stranded.exited).toBe(1);
    expect(stranded.stderr).toContain(`Cannot reach wss://hub.test:${port}`);
  });

  test("a store whose secret is lost keeps its chats, and can be paired afresh", async () => {
    await rm(join(cluster.home, "secret"));
    await expect(cluster.serve()).rejects.toThrow(/secret does not open.*forget-workers/);
    expect((await cluster.cli("forget-workers")).code).toBe(1);
    const mistyped = await cluster.cli("forget-workers", "--yes", "--store", "farhnad.db");
    expect(mistyped.stderr).toContain("There is no store at");
    expect((await cluster.cli("forget-workers", "--yes")).code).toBe(0);
    await cluster.serve();
    expect((await cluster.cli("workers", "--json")).stdout).toBe("[]\n");
    expect((await cluster.cli("chats")).stdout).toContain("Where?");
  });
});
