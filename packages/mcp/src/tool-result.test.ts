import { expect, test } from "vitest";
import { toToolResult } from "./tool-result.ts";

test("every kind of content is passed on or named", () => {
  const data = "AAAA";
  const { output, images } = toToolResult({
    content: [
      { type: "text", text: "Hello." },
      { type: "image", mimeType: "image/png", data },
      { type: "image", mimeType: "image/tiff", data },
      { type: "audio", mimeType: "audio/wav", data },
      { type: "resource_link", uri: "db://a", name: "A", description: "The first" },
      { type: "resource", resource: { uri: "db://b", text: "Bee." } },
      { type: "resource", resource: { uri: "db://c", mimeType: "image/gif", blob: data } },
    ],
  });
  expect(output.split("\n")).toEqual([
    "Hello.",
    "[image: 3 bytes of image/tiff, not shown]",
    "[audio: 3 bytes of audio/wav, not shown]",
    "[resource db://a: A. The first]",
    "[resource db://b]",
    "Bee.",
  ]);
  expect(images).toEqual(["image/png", "image/gif"].map((mimeType) => ({ mimeType, data })));
});

test.for([
  ["One row.", 'One row.\n{"n":1}'],
  ['{ "n": 1 }', '{ "n": 1 }'],
])("structured content appears once beside %s", ([text = "", output]) => {
  const result = toToolResult({ content: [{ type: "text", text }], structuredContent: { n: 1 } });
  expect(result).toEqual({ status: "succeeded", output });
});

test("structured content that only wraps the text is left out", () => {
  const content = [{ type: "text" as const, text: "Hello." }];
  for (const result of ["Hello.", content]) {
    expect(toToolResult({ content, structuredContent: { result } }).output).toBe("Hello.");
  }
});
