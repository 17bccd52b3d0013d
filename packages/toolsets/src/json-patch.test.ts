import { expect, test } from "vitest";
import { patched } from "./json-patch.ts";

test("applies each kind of operation, to a copy", () => {
  const document = { list: [1, 2], "a/b": { "~": 1 }, gone: null };
  const result = patched(document, [
    { op: "test", path: "/a~1b", value: { "~": 1 } },
    { op: "add", path: "/list/-", value: 3 },
    { op: "replace", path: "/a~1b/~0", value: false },
    { op: "copy", from: "/list", path: "/copy" },
    { op: "move", from: "/list/0", path: "/list/2" },
    { op: "remove", path: "/gone" },
  ]);
  expect(result).toEqual({ list: [2, 3, 1], "a/b": { "~": false }, copy: [1, 2, 3] });
  expect(document).toEqual({ list: [1, 2], "a/b": { "~": 1 }, gone: null });
});

test("replaces the whole document", () => {
  expect(patched({ a: 1 }, [{ op: "replace", path: "", value: { b: 2 } }])).toEqual({ b: 2 });
});

test("finds a move's target after its source is gone", () => {
  const move = { op: "move", from: "/0", path: "/1/x" };
  expect(patched([1, {}, {}], [move])).toEqual([{}, { x: 1 }]);
});

test.for([
  { op: "add", path: "/__proto__/polluted", value: 1 },
  { op: "add", path: "/__proto__", value: { polluted: 1 } },
  { op: "add", path: "/constructor/prototype/polluted", value: 1 },
  { op: "add", path: "/toString/polluted", value: 1 },
  { op: "add", path: "/list/push/polluted", value: 1 },
  { op: "add", path: "/x", value: JSON.parse('{"__proto__":{"polluted":1}}') },
  { op: "move", from: "/valueOf", path: "/x" },
  { op: "copy", from: "/text", path: "/toString/polluted" },
  { op: "remove", path: "/toString/name" },
])("reaches no prototype and no built-in: $op $path", (operation) => {
  expect(() => patched({ list: [], text: "a" }, [operation])).toThrow(/operation 0/);
  for (const shared of [{}, Reflect.get({}, "toString"), Reflect.get([], "push")]) {
    expect(shared).not.toHaveProperty("polluted");
  }
});

test.for([
  { op: "replace", path: "/list/length", value: 1e9 },
  { op: "add", path: "/list/5", value: 1 },
  { op: "copy", from: "/text", path: "/list/x" },
  { op: "remove", path: "/list/01" },
  { op: "add", path: "/text/x", value: 1 },
  { op: "replace", path: "/missing", value: 1 },
  { op: "move", from: "/list", path: "/list/0" },
  { op: "test", path: "/text", value: "b" },
  { op: "add", path: "text", value: 1 },
  { op: "add", path: "/text" },
])("refuses what RFC 6902 refuses: $op $path", (operation) => {
  expect(() => patched({ list: [1, 2], text: "a" }, [operation])).toThrow(/patch/i);
});

test("stops a patch that doubles the document again and again", () => {
  const doubling = Array.from({ length: 60 }, (_, n) => ({ op: "copy", from: "", path: `/${n}` }));
  expect(() => patched({ text: "x".repeat(100) }, doubling)).toThrow(/at most 256 KiB/);
});
