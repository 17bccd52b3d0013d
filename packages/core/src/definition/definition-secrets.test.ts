import { expect, test } from "vitest";
import { parseAgentDefinition } from "./parse-definition.ts";
import {
  fillVariables,
  hasWithheld,
  variablesOf,
  withheld,
  withoutSecrets,
} from "./definition-secrets.ts";

const endpoint = "https://models.test/v1";
const agent = (connection?) =>
  parseAgentDefinition({
    kind: "prompt",
    name: "coder",
    instructions: "Print ${HOME}.",
    model: { id: "m", connection: connection && { endpoint, ...connection } },
  });

test("literal keys and headers are withheld, and the original is left alone", () => {
  const connection = { apiKey: "sk-1", wireModel: "w", headers: { a: "secret", b: "Bearer ${B}" } };
  const given = agent(connection);
  expect(withoutSecrets(given)).toEqual(
    agent({ apiKey: withheld, wireModel: "w", headers: { a: withheld, b: "Bearer ${B}" } }),
  );
  expect(given).toEqual(agent(connection));
});

test.for([
  [undefined, false],
  [{ apiKey: "" }, false],
  [{ apiKey: "${KEY}", headers: { a: "${A}", b: "${B}" } }, false],
  [{ apiKey: "sk-1" }, true],
  [{ apiKey: "$KEY" }, true],
  [{ apiKey: "${not a name}" }, true],
  [{ headers: { a: "secret" } }, true],
])("whether %j needs its original once stored: %s", ([connection, needed]) => {
  expect(hasWithheld(withoutSecrets(agent(connection)))).toBe(needed);
});

test("variables are filled in the connection alone", () => {
  const given = agent({ endpoint: "https://${A}/${B}", apiKey: "${C}", headers: { h: "x ${D}" } });
  expect(variablesOf(given)).toEqual(["A", "B", "C", "D"]);
  expect(fillVariables(given, (name) => name.toLowerCase())).toEqual(
    agent({ endpoint: "https://a/b", apiKey: "c", headers: { h: "x d" } }),
  );
});

test("a value is taken literally, and is not expanded again", () => {
  const { model } = fillVariables(agent({ apiKey: "${KEY}" }), () => "$& ${OTHER}");
  expect(model.connection.apiKey).toBe("$& ${OTHER}");
});

test("the look-up is told which field asks", () => {
  const { model } = fillVariables(agent({ headers: { h: "${A}" } }), (_, field) => field);
  expect(model.connection.headers).toEqual({ h: "model.connection.headers.h" });
});
