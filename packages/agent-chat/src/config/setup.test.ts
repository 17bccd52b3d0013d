import { expect, test } from "vitest";
import { resolveDefinition } from "./setup.ts";

test("a stored chat still runs when a later release takes one of its tools for a misspelling", async () => {
  const tools = [{ kind: "github-cli-builtin-tools", "excluded-tools": ["webSearch"] }];
  const definition = { kind: "prompt", name: "a", model: { id: "m" }, tools };
  expect(await resolveDefinition({ definition }, {}, {})).toMatchObject(definition);
});
