import { setTimeout } from "node:timers/promises";
import { defineTool, type Tool, type ToolContext } from "@farhand/core";
import { z } from "zod";
import { Ledger, runVariable } from "./ledger.ts";

/** `name`, and `guarded_name`, which needs approval. Each has its effect first, and is then slow. */
export function ledgerTools(name: string): Tool<ToolContext>[] {
  const directory = process.env[runVariable];
  if (!directory) throw new Error(`These tools need ${runVariable}, which \`./dev chaos\` sets.`);
  return [false, true].map((needsApproval) =>
    defineTool({
      name: needsApproval ? `guarded_${name}` : name,
      description: "Adds a token to the ledger.",
      input: z.object({ token: z.string(), ms: z.int() }),
      needsApproval,
      async handler({ token, ms }, { signal }: ToolContext) {
        await new Ledger(directory).add(token);
        await setTimeout(ms, undefined, { signal });
        return `done ${token}`;
      },
    }),
  );
}
