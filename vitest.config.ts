import { defineConfig } from "vitest/config";
import { quickNodeFlags } from "./apps/scenarios/src/support/quick-node.ts";

export default defineConfig({
  // Tests import the packages' sources; the processes that they start run the build.
  ssr: { resolve: { conditions: ["@farhand/source", "node"] } },
  test: {
    include: ["{packages,apps,tooling}/*/src/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    maxWorkers: 4,
    execArgv: quickNodeFlags(),
  },
});
