import type { McpConnection } from "@farhand/core";
import { expect, test } from "vitest";
import { redactorFor } from "./redaction.ts";

const secret = "s3cret-marker";

test.for<McpConnection>([
  { apiKey: secret },
  { headers: { authorization: `Bearer ${secret}` } },
  { endpoint: `https://host.example/${secret}/mcp` },
  { endpoint: `https://host.example/mcp?k=${secret}` },
  { env: { PEM: `first line\n${secret}\nlast line` } },
  { env: { DSN: `postgres://user:${secret}@host/db` } },
  { args: [secret] },
  { args: [`--auth=${secret}`] },
  { args: ["--header", `Authorization: Bearer ${secret}`] },
])("finds the secret in %j", (connection) => {
  expect(redactorFor(connection, {})(`bad ${secret}.`)).toBe("bad [redacted].");
});

test("finds quoted forms and the owner's credentials, and leaves paths and flags", () => {
  const redact = redactorFor(
    { args: ["/srv/server.js", "--verbose", "--token", '/a"b+c'], env: { DEBUG: "true" } },
    { HOME: "/home/someone", OWN_TOKEN: secret },
  );
  expect(redact(`/a\\"b+c %2Fa%22b%2Bc ${secret}`)).toBe("[redacted] [redacted] [redacted]");
  const plain = "/srv/server.js --verbose true /home/someone";
  expect(redact(plain)).toBe(plain);
});
