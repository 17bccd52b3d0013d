import { defineConfig } from "vitest/config";
import shared from "../../../../vitest.config.ts";

export default defineConfig({
  ...shared,
  root: import.meta.dirname,
  cacheDir: "../../node_modules/.vite",
  test: { ...shared.test, include: ["parity.check.ts"], maxConcurrency: 3 },
});
