import * as fc from "fast-check";
import { expect, test } from "vitest";
import { prompt, requestFor } from "../test/fixture.ts";
import { decode, encode, toSourceSchema, toWorkerSchema } from "./wire.ts";

const protocol = expect.objectContaining({ code: "protocol" });
/** Any UTF-16, with NUL and lone surrogates. */
const text = fc.string({ unit: fc.nat(0xffff).map((unit) => String.fromCharCode(unit)) });
const path = fc.constantFrom("events.jsonl", "files/résumé 🌍.md");
const shape = (fields) => fc.record(fields, { noNullPrototype: true });
const files = fc.array(
  fc.oneof(
    shape({
      op: fc.constant("write"),
      path,
      offset: fc.nat(),
      data: fc.uint8Array(),
      size: fc.nat(),
    }),
    shape({ op: fc.constantFrom("mkdir", "remove"), path }),
    shape({ op: fc.constant("rename"), path, to: path }),
  ),
);
const events = fc.array(text.map((text) => ({ type: "notice", level: "info", text })));
const batch = shape({ type: fc.constant("batch"), n: fc.maxSafeNat(), events, files });
const toWorker = fc.oneof(
  fc.nat().map((acked) => ({ type: "open", request: requestFor("boot"), acked })),
  text.map((text) => ({ type: "command", command: { ...prompt("turn"), text } })),
  shape({ type: fc.constant("files"), transfer: fc.nat(), files }),
);

function frame(json, ...data) {
  const header = Buffer.from(json);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(header.length);
  return Buffer.concat([length, header, Buffer.from(data)]);
}

test.for([
  ["source", toSourceSchema, batch],
  ["worker", toWorkerSchema, toWorker],
])("a message to the %s arrives as it was sent", async ([, schema, messages]) => {
  const property = fc.property(messages, (message) => {
    const inLargerBuffer = Uint8Array.from([9, ...encode(message), 9]).subarray(1, -1);
    expect(decode(schema, inLargerBuffer)).toEqual(message);
  });
  await fc.assert(property, { seed: 1 });
});

test("a message that is cut short or runs on is refused", async () => {
  const property = fc.property(batch, fc.nat(), (message, cut) => {
    const bytes = encode(message);
    expect(() => decode(toSourceSchema, bytes.subarray(0, cut % bytes.length))).toThrow(protocol);
    expect(() => decode(toSourceSchema, Uint8Array.from([...bytes, 0]))).toThrow(protocol);
  });
  await fc.assert(property, { seed: 2 });
});

test("garbage only ever throws a protocol error", async () => {
  const damaged = fc.tuple(batch, fc.nat(), fc.nat(255)).map(([message, index, byte]) => {
    const bytes = encode(message);
    bytes[index % bytes.length] = byte;
    return bytes;
  });
  const misshapen = fc
    .record({
      type: fc.constantFrom("batch", "error", "open", "command", "files"),
      field: fc.constantFrom("events", "files", "error", "request", "command"),
      value: fc.oneof(fc.jsonValue(), fc.array(fc.record({ data: fc.jsonValue() }))),
    })
    .map(({ type, field, value }) => frame(JSON.stringify({ type, n: 1, [field]: value })));
  const garbage = fc.oneof(
    fc.uint8Array(),
    fc.json().map((json) => frame(json)),
    damaged,
    misshapen,
  );
  const property = fc.property(
    garbage,
    fc.constantFrom(toSourceSchema, toWorkerSchema),
    (bytes, schema) => {
      try {
        decode(schema, bytes);
      } catch (error) {
        expect(error).toEqual(protocol);
      }
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});

const deep = "[".repeat(100_000) + "]".repeat(100_000);

test.for([
  ["a path that leaves the session", "", '{"op":"mkdir","path":"../out"}'],
  ["data that is not there", "", '{"op":"write","path":"a","offset":0,"size":9,"data":9}'],
  ["a dispatch, which only a source writes", '{"type":"tool.dispatched","callId":"c"}', ""],
  ["an approval, likewise", '{"type":"approval.answered","requestId":"q","approved":true}', ""],
  ["JSON nested without bound", `{"type":"unknown","kind":"k","data":${deep}}`, ""],
])("a batch cannot hold %s", ([, event, change]) => {
  const bytes = frame(`{"type":"batch","n":1,"events":[${event}],"files":[${change}]}`);
  expect(() => decode(toSourceSchema, bytes)).toThrow(protocol);
});
