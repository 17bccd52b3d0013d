import { Argument, Option } from "commander";
import { command, json, lazy, program } from "./program.ts";

export function addFileCommands(): void {
  program.commandsGroup("Files that you write:");

  command(
    "check <files...>",
    "check agent files, trust profiles, MCP files and lists of ACP agents",
  )
    .addOption(
      new Option("--as <kind>", "their kind (default: told from each file)").choices([
        "agent",
        "trust",
        "mcp",
        "acp",
      ]),
    )
    .addOption(json())
    .action(lazy(() => import("../commands/check.ts"), "check"));

  command("schema", "print the JSON Schema of agent files or trust profiles, for an editor")
    .addArgument(new Argument("<kind>").choices(["agent", "trust"]))
    .action(lazy(() => import("../commands/schema.ts"), "schema"));
}
