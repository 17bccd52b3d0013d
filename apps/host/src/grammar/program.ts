import { Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };

export const program = new Command("farhand")
  .description("Agent chats that stay with you while their tools run on another machine.")
  .version(manifest.version)
  .addHelpText("after", "\nFARHAND_HOME names the data directory.");

export const command = (usage: string, description: string, parent = program) =>
  parent.command(usage).description(description);

export const onStore = (usage: string, description: string, parent = program) =>
  command(usage, description, parent).addOption(
    new Option("--store <url>", "a SQLite file, mongodb://… or memory").env("FARHAND_STORE"),
  );

/** A command that talks to a source: `--server`, the `serve` that has the store, or else itself. */
export const onSource = (usage: string, description: string, parent = program) =>
  onStore(usage, description, parent)
    .addOption(
      new Option("--server <url>", "a `serve` elsewhere; its token is FARHAND_TOKEN").env(
        "FARHAND_SERVER",
      ),
    )
    .hook("preAction", (given) => {
      if (given.getOptionValueSource("store") !== "cli") return;
      if (given.getOptionValueSource("server") === "cli")
        given.error("error: name either --store or --server, not both");
      given.setOptionValue("server", undefined);
    });

type Action = (...args: never[]) => Promise<void>;
/** A command's code is loaded only when it runs. */
export const lazy =
  <Name extends string>(load: () => Promise<Record<Name, Action>>, name: Name) =>
  async (...args: unknown[]) =>
    (await load())[name](...(args as never[]));

export const json = () => new Option("--json", "print JSON");
