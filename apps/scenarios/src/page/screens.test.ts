import axeCore from "axe-core";
import { expect, test } from "vitest";
import { PageRig } from "../support/page-rig.ts";
import { projectLoop } from "./project-loop.ts";
import { showcase } from "./showcase.ts";

test.each([
  ["a chat in place", showcase],
  ["a project's attempts, from sending to applying", projectLoop],
])(
  "every screen of %s passes axe and fits, wide and light as well as narrow and dark",
  async (_, play) => {
    await using rig = await PageRig.start();
    const faults = [];

    await play(rig, async (screen, page) => {
      if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axeCore.source);
      for (const [width, colorScheme] of [
        [390, "dark"],
        [1280, "light"],
      ]) {
        await page.setViewportSize({ width, height: 800 });
        await page.emulateMedia({ colorScheme });
        const found = await page.evaluate(async () => {
          const { violations } = await axe.run({ resultTypes: ["violations"] });
          const wide = [...document.querySelectorAll("main *, dialog *")].filter(
            (element) =>
              element.getBoundingClientRect().right > innerWidth + 1 &&
              !element.closest(".tabs, .table-scroll, .attempts-scroll, .clip"),
          );
          return [
            ...violations.map(({ id, impact, nodes }) => `${impact} ${id}: ${nodes[0].html}`),
            ...wide.slice(0, 1).map(({ outerHTML }) => `too wide: ${outerHTML.slice(0, 200)}`),
          ];
        });
        faults.push(...found.map((fault) => `${screen} at ${width}: ${fault}`));
      }
    });

    expect([...faults, ...rig.faults]).toEqual([]);
  },
  180_000,
);
