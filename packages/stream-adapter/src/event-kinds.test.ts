import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventKinds } from "./event-kinds.ts";
import { StreamAdapter } from "./stream-adapter.ts";

/** The schema ships in whichever of the SDK's platform packages was installed beside it. */
function readSchema() {
  const sdk = createRequire(import.meta.url).resolve("@github/copilot-sdk");
  const systems = process.platform === "linux" ? ["linux", "linuxmusl"] : [process.platform];
  const files = systems.map(
    (system) => `@github/copilot-sdk-${system}-${process.arch}/schemas/session-events.schema.json`,
  );
  const path = createRequire(sdk)
    .resolve.paths("@github/copilot-sdk")
    .flatMap((directory) => files.map((file) => join(directory, file)))
    .find((candidate) => existsSync(candidate));
  if (!path) throw new Error("The Copilot SDK's platform package is not installed.");
  return JSON.parse(readFileSync(path, "utf8"));
}

test("the table names each kind in the SDK's schema once, and no other", () => {
  const schema = readSchema();
  const follow = ({ $ref }) => schema.definitions[$ref.split("/").at(-1)];
  const kinds = follow(schema).anyOf.map((variant) => follow(variant).properties.type.const);
  expect(Object.values(eventKinds).flat().sort()).toEqual(kinds.sort());
});

const { adapted, kept, ...dropped } = eventKinds;

/** The fields that any adapted kind needs. */
const data = {
  messageId: "m",
  reasoningId: "r",
  toolCallId: "c",
  toolName: "bash",
  agentName: "explore",
  model: "m",
  content: "text",
  deltaContent: "text",
  text: "text",
  message: "text",
  errorType: "query",
  success: true,
};

/** What `type` adds to a turn with one open call, counting its effect on the turn's end. */
function effectOf(type) {
  const adapter = new StreamAdapter("turn");
  adapter.adapt({ type: "tool.execution_start", data });
  const events = adapter.adapt({ type, data });
  const failures = adapter.adapt({ type: "session.idle", data: {} }).filter((end) => end.error);
  return [...events, ...failures];
}

test.for(adapted)("%s becomes a chat event of its own", (type) => {
  const types = effectOf(type).map((event) => event.type);
  expect(types).not.toEqual([]);
  expect(types).not.toContain("unknown");
});

test.for([...kept, "session.from_the_future"])("%s is stored as unknown", (kind) => {
  expect(effectOf(kind)).toEqual([{ type: "unknown", kind, data }]);
});

test("the dropped kinds, and the runtime's debugging trace, leave nothing", () => {
  const kinds = [...Object.values(dropped).flat(), "model.request_trace"];
  expect(kinds.filter((kind) => effectOf(kind).length > 0)).toEqual([]);
});
