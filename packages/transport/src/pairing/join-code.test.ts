import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { damage, damages, fuzzing } from "../../../core/test/fuzzing.ts";
import { formatJoinCode, parseJoinCode } from "./join-code.ts";

const seeded = { seed: 1, numRuns: 300 };
const contents = fc.record(
  {
    name: fc.stringMatching(/^[A-Za-z0-9][\w.-]{0,63}$/),
    url: fc.constantFrom("ws://127.0.0.1:7000", "wss://例え.example/a?b=c", "ws://[::1]:1"),
    key: fc
      .uint8Array({ minLength: 16, maxLength: 16 })
      .map((bytes) => Buffer.from(bytes).toString("base64url")),
  },
  { requiredKeys: ["name", "key"] },
);
const invalid = expect.objectContaining({ code: "invalid_input" });

test("a code is one shell-safe word, and survives quotes and wrapping", async () => {
  const property = fc.property(contents, (content) => {
    const code = formatJoinCode(content);
    expect(code).toMatch(/^\w[\w-]+$/);
    expect(parseJoinCode(` "${code.slice(0, 20)}\r\n${code.slice(20)}"\n`)).toEqual(content);
  });
  await fc.assert(property, seeded);
});

test("a code that is cut off or mistyped is invalid, and is not repeated", async () => {
  const property = fc.property(contents, fc.nat(), (content, n) => {
    const code = formatJoinCode(content);
    const at = 4 + (n % (code.length - 4));
    const typo = code.slice(0, at) + (code[at] === "A" ? "B" : "A") + code.slice(at + 1);
    for (const damaged of [code.slice(0, at), typo, `${code}A`]) {
      expect(() => parseJoinCode(damaged)).toThrow(invalid);
      expect(() => parseJoinCode(damaged)).toThrow(/^The join code is mistyped[\w .]+again\.$/);
    }
  });
  await fc.assert(property, seeded);
});

test("any other text is invalid", async () => {
  const property = fc.property(fc.constantFrom("", "fh1_"), fc.string(), (prefix, text) => {
    expect(() => parseJoinCode(prefix + text)).toThrow(invalid);
  });
  await fc.assert(property, seeded);
});

test("a code from a later release says to upgrade", () => {
  expect(() => parseJoinCode("fh2_abc")).toThrow(/Upgrade the worker/);
});

test("damage under a good checksum gives a code that is written the same way, or is invalid", async () => {
  const ticket = ["F", "P", "M"].map((letter) => letter.repeat(22)).join(".");
  const words = fc.constantFrom("box", "box ws://a:1", `*ci ${ticket} wss://a ws://[::1]:2`);
  const property = fc.property(words, damages, (text, edits) => {
    const body = damage(Buffer.from("k".repeat(16) + text), edits);
    const checksum = createHash("sha256").update(body).digest().subarray(0, 4);
    const code = `fh1_${Buffer.concat([body, checksum]).toString("base64url")}`;
    let parsed;
    try {
      parsed = parseJoinCode(code);
    } catch (error) {
      expect(error).toEqual(invalid);
      return;
    }
    expect(formatJoinCode(parsed)).toBe(code);
    expect(Buffer.from(parsed.key, "base64url")).toHaveLength(16);
  });
  await fc.assert(property, fuzzing(1, 500));
});
