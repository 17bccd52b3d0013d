import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { PageRig } from "../support/page-rig.ts";
import { projectLoop } from "./project-loop.ts";
import { showcase } from "./showcase.ts";

/** Makes the manual's pictures. Given a directory, it saves every screen there instead, four ways. */

const [directory] = process.argv.slice(2);
const docs = fileURLToPath(new URL("../../../../docs", import.meta.url));
const pictures = new Map([
  ["changes", "page.png"],
  ["attempts", "attempts.png"],
]);
const sizes = { phone: { width: 390, height: 800 }, desk: { width: 1280, height: 800 } };

await using rig = await PageRig.start();
await showcase(rig, save);
await projectLoop(rig, save, "fix/retries");

async function save(name: string, page: Page): Promise<void> {
  await page.mouse.move(0, 0);
  if (!directory) {
    const picture = pictures.get(name);
    if (picture) await page.screenshot({ path: join(docs, picture) });
    return;
  }
  for (const [size, viewport] of Object.entries(sizes)) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(directory, `${name}-${size}-${colorScheme}.png`) });
    }
  }
}
