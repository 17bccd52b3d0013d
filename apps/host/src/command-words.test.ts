import { describe, expect, test } from "vitest";
import { namedAcpAgents } from "./acp-agents.ts";
import { wordsOf } from "./command-words.ts";

const { raw } = String;

describe.each(["linux", "win32"] as const)("on %s", (platform) => {
  test.for([
    [`agent --dir="my files"`, ["agent", "--dir=my files"]],
    [`agent --dir='my files'/sub  -v`, ["agent", "--dir=my files/sub", "-v"]],
    [`agent "" "it's" '{"a": 1}'`, ["agent", "", "it's", '{"a": 1}']],
    ["agent $HOME ${X} *.ts a|b a;b #c ~", "agent $HOME ${X} *.ts a|b a;b #c ~".split(" ")],
    [raw`C:\tools\new.exe \\host\share`, [raw`C:\tools\new.exe`, raw`\\host\share`]],
    [raw`"C:\Program Files\a.exe" -d="D:\a b"`, [raw`C:\Program Files\a.exe`, raw`-d=D:\a b`]],
    ["agent C:\\", ["agent", "C:\\"]],
    [" ", []],
  ] as const)("%s", ([command, words]) => {
    expect(wordsOf(command, "--acp", platform)).toEqual(words);
  });

  test("an open quote is refused, and the command is not quoted", () => {
    expect(() => wordsOf('agent --key="sk-1', "--acp", platform)).toThrow(
      /^A command of --acp has a quote that is never closed\.(?!.*sk-1)/,
    );
  });
});

test("a backslash before a space or a quote escapes it, except on Windows", () => {
  expect(wordsOf(raw`my\ files "a \"b\""`, "--acp", "linux")).toEqual(["my files", 'a "b"']);
  expect(wordsOf(raw`C:\a\ "C:\b c\"`, "--acp", "win32")).toEqual(["C:\\a\\", "C:\\b c\\"]);
});

test("--acp gives an agent a quoted value as one argument", async () => {
  const { mine } = await namedAcpAgents(['mine=agent --dir="my files"']);
  expect(mine).toMatchObject({ command: "agent", args: ["--dir=my files"] });
});
