import { once } from "node:events";
import { deflateRawSync } from "node:zlib";
import { limits } from "@farhand/core";
import { expect, onTestFinished, test } from "vitest";
import { ask, echo, readAll } from "../../test/fixtures.ts";
import { bounds } from "../bounds.ts";
import type { Channel } from "./channel.ts";
import { createContext } from "../context.ts";
import { encodeFrame } from "./frames.ts";
import { MemoryStream } from "./memory-stream.ts";
import { ClientLink, serveChannels } from "./multiplexer.ts";

function connect() {
  const context = createContext({});
  const [near, far] = MemoryStream.pair();
  const heard = Promise.withResolvers<string[]>();
  const listen = (channel: Channel) => readAll(channel).then(heard.resolve, heard.reject);
  heard.promise.catch(() => {});
  serveChannels(far, far, { echo, listen }, context);
  const link = new ClientLink(near, near, context);
  onTestFinished(() => link.close());
  const openRaw = () => link.session.request({ ":method": "POST", ":path": "/services/listen" });
  return { link, openRaw, heard: heard.promise };
}

const bomb = deflateRawSync(Buffer.alloc(limits.messageBytes + 1), { level: 1 });

test.each([
  ["an unknown kind", Buffer.from([9, 0, 0, 0, 0])],
  ["an oversize length", Buffer.from([0, 255, 255, 255, 255])],
  ["damaged compression", encodeFrame({ kind: "deflated", payload: Buffer.from([255, 255]) })],
  ["a decompression bomb", encodeFrame({ kind: "deflated", payload: bomb })],
  ["an error that is not JSON", encodeFrame({ kind: "error", payload: Buffer.from("?") })],
])("a frame with %s fails its own channel only", async (_, bytes) => {
  const { link, openRaw, heard } = connect();
  const bystander = link.open("echo");
  const raw = openRaw();
  raw.write(bytes);
  await expect(heard).rejects.toMatchObject({ code: "protocol" });
  expect(String(await once(raw, "data"))).toContain('"code":"protocol"');
  expect(await ask(bystander, "alive")).toBe("alive");
});

test("a stream that ends with no end frame is not taken for a graceful close", async () => {
  const { openRaw, heard } = connect();
  openRaw().end(encodeFrame({ kind: "plain", payload: Buffer.from("half the story") }));
  await expect(heard).rejects.toMatchObject({ code: "link_down" });
});

test("one channel too many is refused, and closed ones give their places back", async () => {
  const { link } = connect();
  const channels = Array.from({ length: bounds.channelsPerLink }, () => link.open("echo"));
  await expect(ask(link.open("echo"), "hi")).rejects.toMatchObject({ code: "limit_exceeded" });
  for (const channel of channels) channel.close();
  await expect.poll(() => ask(link.open("echo"), "hi")).toBe("hi");
});

test("a tight loop over messages that compress well lets other work run", async () => {
  const channel = connect().link.open("listen");
  const zeros = Buffer.alloc(100_000);
  let sent = 0;
  setImmediate(() => channel.close());
  for (; !channel.closed.aborted; sent++) await channel.send(zeros);
  expect(sent).toBeLessThan(3);
});
