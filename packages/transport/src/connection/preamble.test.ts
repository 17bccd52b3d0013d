import { once } from "node:events";
import { hasCode } from "@farhand/core";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { fuzzing } from "../../../core/test/fuzzing.ts";
import { recordingLogger, startSource, startWorker, timings } from "../../test/fixtures.ts";
import { createContext } from "../context.ts";
import { controlOn } from "./control.ts";
import { parseJoinCode } from "../pairing/join-code.ts";
import { fingerprint } from "../pairing/keys.ts";
import { listen } from "./listener.ts";
import { MemoryStream } from "../channels/memory-stream.ts";
import { answerSchema, helloSchema, readPreamble } from "./preamble.ts";

async function say(url: string, text: string): Promise<string> {
  const socket = new WebSocket(url);
  let heard = "";
  socket.on("open", () => socket.send(text));
  socket.on("message", (data: Buffer) => (heard += data.toString()));
  await once(socket, "close");
  return heard;
}

test("a worker of another version is told ours, and the log says whom to upgrade", async () => {
  const logger = recordingLogger();
  const source = startSource({ logger, timings: { ...timings, goodbyeMs: 20 } });
  const { url } = await source.listen({ port: 0 });
  expect(await say(url, "farhand/0 anything\n")).toBe("farhand/1 {}\n");
  expect(logger.lines.join()).toContain("Upgrade Farhand on the worker");
});

test("a worker that cannot join a later source stops, and says whom to upgrade", async () => {
  const later = await listen({ port: 0 }, createContext({}), (stream) => {
    stream.write("farhand/2 {}\n");
  });
  onTestFinished(() => later.close());
  const worker = await startWorker({ join: await startSource().pair("box", { url: later.url }) });
  await expect(worker.done).rejects.toMatchObject({
    code: "version_mismatch",
    message: expect.stringContaining("Upgrade Farhand on the worker"),
  });
});

test.each([
  ["another protocol", "SSH-2.0\n"],
  ["bad JSON", "farhand/1 {\n"],
  ["a bad name", 'farhand/1 {"name":"../x","key":"AAAAAAAAAAAAAAAAAAAAAA"}\n'],
  ["an endless line", "x".repeat(2000)],
])("%s gets no answer", async (_, text) => {
  const source = startSource({ timings: { handshakeMs: 600_000 } });
  expect(await say((await source.listen({ port: 0 })).url, text)).toBe("");
});

test("only a caller that knows a pairing's fingerprint is shown as that worker", async () => {
  const source = startSource({ timings: { ...timings, goodbyeMs: 20 } });
  const { url } = await source.listen({ port: 0 });
  const known = fingerprint(parseJoinCode(await source.pair("box", { url })).key);
  const key = "A".repeat(22);
  const callWith = async (code) => {
    await say(url, `farhand/2 ${JSON.stringify({ name: "box", key, code, more: 1 })}\n`);
    return (await source.peers())[0].mismatch;
  };
  expect(await callWith(key)).toBeUndefined();
  expect(await callWith(known)).toBe(
    "Upgrade Farhand on the source: it speaks protocol 1, and worker box speaks 2.",
  );
});

test("refused handshakes do not fill the log", async () => {
  const warnings = [];
  const logger = { ...recordingLogger(), warn: (_, { error }) => warnings.push(error) };
  const source = startSource({ logger, timings: { ...timings, goodbyeMs: 20 } });
  const { url } = await source.listen({ port: 0 });
  const hello = (n) => `farhand/1 {"name":"w${n >> 1}","key":"${"A".repeat(22)}"}\n`;
  const answers = await Promise.all(Array.from({ length: 60 }, (_, n) => say(url, hello(n))));
  expect(new Set(answers)).toEqual(new Set(['farhand/1 {"refused":"unpaired"}\n']));
  expect([warnings.length, new Set(warnings).size]).toEqual([20, 20]);
});

test("a later source's new control message is passed over, and its new refusal is one", async () => {
  const messages = ['{"type":"weather"}', '{"type":"refused","reason":"rain"}'];
  const control = controlOn(ReadableStream.from(messages.map((text) => Buffer.from(text))));
  expect(await control.receive()).toEqual({ type: "refused", reason: "unknown" });
});

test("any bytes, in any pieces, give a preamble or one of our errors", async () => {
  const word = fc.oneof(fc.constantFrom("box", "A".repeat(22), "key", "unpaired"), fc.jsonValue());
  const fields = fc.constantFrom(
    "name",
    "key",
    "code",
    "pool",
    "use",
    "source",
    "refused",
    "__proto__",
  );
  const line = fc
    .tuple(
      fc.oneof(fc.constantFrom("1", "1", "0", "01", "9999999"), fc.string()),
      fc.oneof(
        fc.dictionary(fields, word).map((value) => JSON.stringify(value)),
        fc.string({ unit: "binary" }),
      ),
    )
    .map(([version, rest]) => Buffer.from(`farhand/${version} ${rest}\n`));
  const property = fc.asyncProperty(
    fc.oneof({ weight: 4, arbitrary: line }, fc.uint8Array({ maxLength: 1500, size: "max" })),
    fc.nat(),
    fc.constantFrom(helloSchema, answerSchema),
    async (bytes, cut, schema) => {
      const [near, far] = MemoryStream.pair();
      const read = readPreamble(near, schema, "worker", "source");
      const at = cut % (bytes.length + 1);
      for (const piece of [bytes.subarray(0, at), bytes.subarray(at), " ".repeat(1024)])
        far.write(piece);
      await read.catch((error) => {
        if (!hasCode(error, "protocol", "version_mismatch", "limit_exceeded")) throw error;
      });
      near.destroy();
    },
  );
  await fc.assert(property, fuzzing(1, 300));
});
