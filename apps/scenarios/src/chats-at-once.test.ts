import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { agentFor, startPair, startScriptedModel } from "@farhand/harness";
import { expect, test } from "vitest";
import { contentsOf, git, makeOrigin, sh } from "./moves/projects.ts";
import { bash, echoResult } from "./support/replies.ts";

test("ten chats on one project at once each see, and report, only their own changes", async () => {
  const names = Array.from({ length: 10 }, (_, n) => `chat${n}`);
  const everyEdit = Promise.withResolvers<void>();
  let edited = 0;
  await using model = await startScriptedModel(async (request) => {
    const [name] = /chat\d/.exec(request.prompt);
    if (request.toolResults.length === 0) {
      const commit = `git switch -qc ${name} && ${git} commit -qm ${name} a.txt`;
      return bash(`echo ${name} | tee a.txt ${name}.txt ${name}.log && ${commit}`);
    }
    if (request.toolResults.length > 1) return echoResult(request);
    // Nobody looks until everybody has edited.
    if (++edited === names.length) everyEdit.resolve();
    await everyEdit.promise;
    return bash("cat a.txt b.txt; ls; git branch; git log --all --format=%s");
  });
  await using pair = await startPair();
  const { chats } = pair.source;
  const project = makeOrigin(join(pair.root, "..", "app"));
  const cargoBytes = 500_000;
  await writeFile(join(project, "cargo"), randomBytes(cargoBytes));
  sh(project, "echo uncommitted > b.txt");
  const before = contentsOf(project);

  const work = async (name) => {
    const chat = await chats.create({ agent: agentFor(model.url), worker: "worker", project });
    const { status, text } = await chat.run(name, { approve: "all" });
    expect(status).toBe("completed");
    expect(new Set(text.match(/chat\d/g))).toEqual(new Set([name]));
    expect(text).toContain(
      `${name}\nuncommitted\na.txt\nb.txt\ncargo\n${name}.log\n${name}.txt\n* ${name}\n  main\n`,
    );
    expect((await chats.changes(chat.id)).files).toMatchObject([
      { path: "a.txt", patch: expect.stringContaining(`-one\n+${name}\n`) },
      { path: `${name}.txt`, status: "added" },
    ]);
    return chat.id;
  };
  const ids = await Promise.all(names.map(work));
  expect(contentsOf(project)).toEqual(before);
  expect(sh(pair.root, "ls -A")).toBe("");
  expect(pair.link.bytes.down).toBeLessThan(1.5 * cargoBytes);

  expect(await chats.apply(ids[3])).toMatchObject({ outcome: "merged" });
  expect(await chats.apply(ids[4])).toMatchObject({
    outcome: "conflict",
    conflicts: { paths: ["a.txt"] },
  });
  expect(sh(project, "cat a.txt b.txt; echo chat*")).toBe("chat3\nuncommitted\nchat3.txt\n");
});
