import { appendFile, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { defineTool } from "@farhand/kit";
import { z } from "zod";

/** For `--tools`. Each run adds a line to `ledger`, and returns once `ledger.go` exists. */
export default [
  defineTool({
    name: "record",
    description: "Adds a line to a ledger.",
    input: z.object({ ledger: z.string() }),
    async handler({ ledger }, { signal }) {
      await appendFile(ledger, "ran\n");
      while (!(await stat(`${ledger}.go`).catch(() => false)))
        await setTimeout(20, null, { signal });
      return `recorded by ${process.pid}`;
    },
  }),
  defineTool({
    name: "erase",
    description: "Would erase a ledger.",
    input: z.object({ ledger: z.string() }),
    needsApproval: true,
    handler: () => "erased",
  }),
];
