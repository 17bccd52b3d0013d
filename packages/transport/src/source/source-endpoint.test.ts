import { hostname } from "node:os";
import { queryObjects } from "node:v8";
import { whenAborted } from "@farhand/core/support";
import { expect, test } from "vitest";
import { arrange, newKeyFile, startSource, startWorker } from "../../test/fixtures.ts";
import type { Link } from "../index.ts";
import { PeerSlot } from "./peer-slot.ts";

const url = "ws://127.0.0.1:1";

test.each([
  ["", url],
  ["-x", url],
  ["..", url],
  ["a/b", url],
  ["a\n", url],
  ["a".repeat(65), url],
  ["box", "http://127.0.0.1:1"],
  ["box", "127.0.0.1:1"],
  ["box", "ws://user:secret@127.0.0.1:1"],
])("pairing %j at %s is invalid", async (name, url) => {
  await expect(startSource().pair(name, { url })).rejects.toMatchObject({ code: "invalid_input" });
});

test("waiting for a peer ends when it cannot come", async () => {
  const source = startSource();
  const peer = source.peer("box");
  await expect(peer.connected()).rejects.toMatchObject({ code: "not_found" });
  await expect(source.unpair("box")).rejects.toMatchObject({ code: "not_found" });

  await source.pair("box", { url });
  expect(await source.peers()).toEqual([{ name: "box", online: false, joined: false, url }]);
  await expect(peer.connected(AbortSignal.timeout(5))).rejects.toThrow(/timeout/);
  await Promise.all([
    expect(peer.connected()).rejects.toMatchObject({ code: "not_found" }),
    source.unpair("box"),
  ]);

  await source.pair("box", { url });
  await Promise.all([
    expect(peer.connected()).rejects.toMatchObject({ code: "closed" }),
    source.close(),
  ]);
  await expect(peer.connected()).rejects.toMatchObject({ code: "closed" });
});

test("a link comes up whatever a listener throws", async () => {
  const { source, peer, pair, start } = await arrange("the worker dials");
  const links: Link[] = [];
  source.onLink(() => {
    throw new Error("boom");
  });
  source.onLink((_, link) => links.push(link));
  await start({ join: await pair() });
  expect([await peer.connected()]).toEqual(links);
});

test("nothing is kept for a worker that is neither linked nor awaited", async () => {
  const source = startSource();
  const { url } = await source.listen({ port: 0 });
  const kept = () =>
    queryObjects(PeerSlot, { format: "summary" }).filter((slot) => slot.includes("fleeting"));
  const [peer, keyFile] = [source.peer("fleeting"), newKeyFile()];
  const worker = await startWorker({ join: await source.pair("fleeting", { url }), keyFile });
  const { closed } = await peer.connected();
  // An error's stack would keep its slot.
  expect(
    await source
      .peer("fleeting-2")
      .connected()
      .catch(({ code }) => code),
  ).toBe("not_found");
  await Promise.all([worker.close(), whenAborted(closed)]);
  expect(kept()).toEqual([]);
  await startWorker({ keyFile });
  expect(await peer.connected()).toBe(peer.link);
});

test("a source that listens everywhere goes by its host name", async () => {
  const { url, port } = await startSource().listen({ host: "0.0.0.0", port: 0 });
  expect(url).toBe(`ws://${hostname()}:${port}`);
});
