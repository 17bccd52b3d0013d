import { expect, test } from "vitest";
import { runtimeEnvironment } from "./copilot-sign-in.ts";

test("only what a shell needs is inherited, in any letter case", () => {
  const needed = { PATH: "/bin", Path: "C:\\", LC_ALL: "C", https_proxy: "http://proxy.test" };
  const others = {
    AWS_SECRET_ACCESS_KEY: "x",
    OPENAI_API_KEY: "x",
    COPILOT_PROVIDER_BASE_URL: "x",
    SSH_AUTH_SOCK: "x",
    NODE_OPTIONS: "x",
    FARHAND_HOME: "x",
  };
  expect(runtimeEnvironment({ ...needed, ...others })).toStrictEqual(needed);
});

test.for([
  [{ COPILOT_GITHUB_TOKEN: "first", GH_TOKEN: "second" }, "first"],
  [{ COPILOT_GITHUB_TOKEN: "", GH_TOKEN: "second", GITHUB_TOKEN: "third" }, "second"],
  [{ GITHUB_TOKEN: "third" }, "third"],
])("%j signs in under the one name that the shell cannot see", ([inherited, token]) => {
  expect(runtimeEnvironment(inherited)).toStrictEqual({ COPILOT_GITHUB_TOKEN: token });
});

test("the owner's own variables come last, and are not filtered", () => {
  const extra = { HOME: "/scratch", NPM_TOKEN: "x", COPILOT_GITHUB_TOKEN: "" };
  expect(runtimeEnvironment({ HOME: "/home", GH_TOKEN: "token" }, extra)).toStrictEqual(extra);
});
