import { defineConfig } from "oxlint";
import { importRules } from "./tooling/release/src/import-rules.ts";

export default defineConfig({
  plugins: ["typescript", "unicorn", "oxc", "import", "promise"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: "error",
    "no-console": "error",
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "typescript/no-explicit-any": "error",
    "typescript/no-misused-promises": "error",
    "typescript/no-non-null-assertion": "error",
    "typescript/switch-exhaustiveness-check": [
      "error",
      { considerDefaultExhaustiveForUnions: true },
    ],
  },
  overrides: [...importRules(), { files: ["examples/**"], rules: { "no-console": "off" } }],
});
