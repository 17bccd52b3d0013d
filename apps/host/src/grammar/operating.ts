import { type Command, Option } from "commander";
import { address } from "./values.ts";

/** The options of a command that keeps running. */
export const withServiceOptions = (command: Command) =>
  command
    .addOption(
      new Option("--log-level <level>", "the least that is logged")
        .choices(["debug", "info", "warn", "error"])
        .default("info")
        .env("FARHAND_LOG_LEVEL"),
    )
    .addOption(
      new Option("--log-format <format>", "json gives one object a line")
        .choices(["text", "json"])
        .default("text")
        .env("FARHAND_LOG_FORMAT"),
    )
    .option("--health <host:port>", "where to answer /healthz and /readyz", address);
