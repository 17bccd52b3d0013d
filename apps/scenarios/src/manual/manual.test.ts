import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseAcpAgents } from "@farhand/acp";
import { parseAgentDefinition } from "@farhand/core";
import { trustProfileSchema } from "@farhand/core/definition";
import { parseMcpServers } from "@farhand/mcp";
import { resolveTrust } from "@farhand/topology";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import {
  anchorsOf,
  blocksOf,
  pages,
  read,
  relativeLinksOf,
  repository,
  withFreshQuotes,
} from "./pages.ts";

const blocksIn = (page, languages) =>
  blocksOf(read(page)).filter(({ language }) => languages.includes(language));

test("all code in the docs is quoted from examples/, as that is now", () => {
  for (const page of pages) {
    const unquoted = blocksIn(page, ["ts", "tsx", "typescript", "js"]).filter(
      ({ source }) => !source,
    );
    expect.soft(unquoted, `${page}: see examples/README.md`).toEqual([]);
    expect.soft(read(page), `${page}: run ./dev format`).toBe(withFreshQuotes(read(page)));
  }
});

test("a package's README installs all that its example imports", () => {
  for (const name of readdirSync(join(repository, "packages"))) {
    const page = `packages/${name}/README.md`;
    const installed = /^npm install (.*)/m.exec(read(page))?.[1].split(" ");
    const imports = blocksIn(page, ["ts"])[0].code.matchAll(/ from "(?!node:)(.*)"/g);
    const needed = [`@farhand/${name}`, ...Array.from(imports, ([, specifier]) => specifier)];
    expect.soft(installed, page).toEqual(expect.arrayContaining(needed));
  }
});

test("no link is dead", () => {
  for (const page of pages) {
    // On npm, a relative link leads nowhere. A package's README names a page instead.
    const isPublished = /^(apps|packages)\//.test(page);
    const named = read(page).match(/(?<=`)docs\/[\w-]+\.md(?=`)/g) ?? [];
    const dead = relativeLinksOf(read(page)).filter((link) => {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      if (isPublished || !existsSync(join(repository, target))) return true;
      return anchor && !anchorsOf(read(target)).includes(anchor);
    });
    expect.soft([...dead, ...named.filter((name) => !pages.includes(name))], page).toEqual([]);
  }
});

test("Farhand accepts the files that the docs show", async () => {
  const kinds = new Set();
  for (const page of pages) {
    const profiles = [];
    for (const document of blocksIn(page, ["yaml", "json"]).flatMap(({ code }) =>
      parseAllDocuments(code),
    )) {
      expect(document.errors, page).toEqual([]);
      const kind = await check(document.toJS(), profiles).catch((cause) => {
        throw new Error(`${page} shows a file that is refused.`, { cause });
      });
      if (kind) kinds.add(kind);
    }
  }
  expect(kinds).toEqual(new Set(["agent", "trust", "mcp", "acp"]));
});

/** Tells a file's kind by its fields. A profile's base is the one that the page showed first. */
async function check(file, profiles) {
  const resolve = (profile) => resolveTrust(profile, () => profiles[0]);
  if (file.model || file.tools) {
    const { metadata } = parseAgentDefinition(file.model ? file : { ...leastAgent, ...file });
    if (metadata?.["trust-profile"]) await resolve(metadata["trust-profile"]);
    return "agent";
  }
  if (Object.keys(file).some((field) => /-(schemas|instances|profiles)$/.test(field))) {
    profiles.push(trustProfileSchema.parse(file));
    return (await resolve(file)) && "trust";
  }
  if (file.mcpServers) return parseMcpServers(file, "The file", { WIKI_KEY: "key" }) && "mcp";
  if (file.copilot) return parseAcpAgents(file) && "acp";
  return undefined;
}

const leastAgent = { kind: "prompt", name: "agent", model: { id: "auto" } };

test("the README lists every page of the manual", () => {
  const index = read("README.md").split("## The manual")[1];
  const unlisted = pages.filter((page) => page.startsWith("docs/") && !index.includes(`(${page})`));
  expect(unlisted).toEqual([]);
});
