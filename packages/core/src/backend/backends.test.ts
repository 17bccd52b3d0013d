import { expect, test } from "vitest";
import { parseAgentDefinition } from "../definition/parse-definition.ts";
import { checkBackend, needsOf, routeBackends } from "./backends.ts";

const agent = (model) =>
  parseAgentDefinition({ kind: "prompt", name: "a", model: { id: "m", ...model } });
const backend = (name, capabilities) => ({
  info: async () => ({ boot: name, reattach: false, backends: { [name]: capabilities } }),
  open: () => name,
  held: async () => [{ key: name }],
  forget: async () => {},
});
const router = routeBackends({
  "github-copilot": backend("github-copilot", ["steer"]),
  acp: { ...backend("acp", ["images"]), models: async ({ agent: id }) => [{ id }] },
});
const open = (model) => router.open({ setup: { definition: agent(model) } });

test("gives a chat to its provider's back end, and a preset's to the runtime", () => {
  expect([open({ provider: "acp" }), open({}), open({ provider: "ollama" })]).toEqual([
    "acp",
    "github-copilot",
    "github-copilot",
  ]);
  expect(() => open({ provider: "copilot-api" })).toThrow(/no copilot-api back end.*acp/);
});

test("asks all back ends what they hold, and one for its models", async () => {
  expect(await router.held()).toEqual([{ key: "github-copilot" }, { key: "acp" }]);
  expect(await router.models({ backend: "acp", agent: "x" })).toEqual([{ id: "x" }]);
  expect(await router.models({ backend: "github-copilot" })).toBeUndefined();
});

test("refuses what the agent's back end has not declared", async () => {
  const info = await router.info();
  const check = (provider, needs) => () => checkBackend(info, agent({ provider }), needs);
  const attaching = (mimeType) => needsOf({ attachments: [{ mimeType }] });
  expect(check("acp", attaching("image/png"))).not.toThrow();
  expect(check("acp", attaching("text/plain"))).toThrow(/not an image/);
  expect(check("acp", ["steer"])).toThrow(/acp back end cannot steer/);
  expect(check("ollama", ["steer"])).not.toThrow();
  expect(check("copilot-api", [])).toThrow(/no copilot-api back end/);
});

test("a user's own back end is routed by its name, and a typo in that is named", async () => {
  const own = routeBackends({ "my-llm": backend("llm", ["images"]) });
  const definition = agent({ provider: "My-LLM", options: { seed: 1 } });
  expect(definition.model).toEqual({ id: "m", provider: "my-llm", options: { seed: 1 } });
  expect(own.open({ setup: { definition } })).toBe("llm");

  const info = await own.info();
  expect(info.backends).toEqual({ "my-llm": ["images"] });
  const check = (provider) => () => checkBackend(info, agent({ provider }), []);
  expect(check("my-lm")).toThrow('no my-lm back end. It has: my-llm. Did you mean "my-llm"?');
  expect(check("constructor")).toThrow("no constructor back end");
});

test.for(["openai", "Mine", "olama"])("no agent could name a back end %s", (name) => {
  expect(() => routeBackends({ [name]: backend(name, []) })).toThrow("No agent could name");
});

test("an ACP agent is a name, and only for that provider", () => {
  expect(agent({ provider: "acp", agent: "gemini" }).model.agent).toBe("gemini");
  expect(() => agent({ provider: "acp", agent: "/bin/sh -c id" })).toThrow(/not a command/);
  expect(() => agent({ agent: "gemini" })).toThrow(/provider: acp/);
});
