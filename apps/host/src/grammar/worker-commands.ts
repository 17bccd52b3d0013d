import { Option } from "commander";
import { withServiceOptions } from "./operating.ts";
import { json, lazy, onSource, onStore, program } from "./program.ts";
import { address, count, gibibytes, label, repeated, secondsFrom } from "./values.ts";

const workers = () => import("../commands/workers.ts");

export function addWorkerCommands(): void {
  program.commandsGroup("Workers:");

  onSource("pair <name>", "print a join code for a new worker")
    .option("--url <ws://host:port>", "the address at which the worker reaches this source")
    .addOption(
      new Option(
        "--dial <ws://host:port>",
        "or the address at which this source reaches it",
      ).conflicts("url"),
    )
    .option("--pool", "a code for the pool <name>, which any number of workers can join with")
    .option("--share-login", "let its chats use this source's GitHub sign-in")
    .action(lazy(workers, "pair"));

  onSource("share-login <name>", "let a worker's chats use this source's GitHub sign-in")
    .option("--off", "stop that")
    .action(lazy(workers, "shareLogin"));

  onSource("unpair <name>", "cut a worker off and forget its key")
    .option("--pool", "revoke the code of the pool <name>; its members stay")
    .action(lazy(workers, "unpair"));

  onStore("forget-workers", "forget every worker, for a store whose secret is lost")
    .option("--yes", "really do it")
    .action(lazy(() => import("../commands/forget-workers.ts"), "forgetWorkers"));

  withServiceOptions(program.command("worker"))
    .description("run chats for a source")
    .addOption(
      new Option("--join <code>", "the code from `farhand pair`; needed once").env("FARHAND_JOIN"),
    )
    .option(
      "--root <dir>",
      "a directory that chats may work in; repeatable (default: as last time, or this one unless it holds your keys)",
      (value: string, earlier?: string[] | false) => repeated(value, earlier || undefined),
    )
    .option("--no-root", "serve only copies of projects")
    .option("--listen <host:port>", "wait for the source to dial", address)
    .option("--name <name>", "its name in a pool, or which pairing to use if there are several")
    .option("--env <name>", "a variable to pass on to the agent's shell; repeatable", repeated)
    .option("--tools <file>", "a module whose default export lists function tools")
    .option("--mcp <file>", "MCP servers that agents may name")
    .option(
      "--allow-mcp <command>",
      "a command, with its arguments, that agents may start as an MCP server; repeatable",
      repeated,
    )
    .option(
      "--acp <agent>",
      'an ACP agent that chats may use: copilot, or "NAME=COMMAND ARGS"; repeatable',
      repeated,
    )
    .option("--acp-memory <MiB>", "what ACP agents may take together (default: 1024)", count)
    .option(
      "--trust <file>",
      "a trust profile that narrows every chat here (default: as last time)",
    )
    .option("--no-trust", "lift the profile of the last start")
    .option("--label <key=value>", "a label that pool chats can ask for; repeatable", label)
    .option("--capacity <n>", "with this many turns, take no pool chat's (default: 32)", count)
    .option("--drain <seconds>", "how long running turns get after SIGTERM", secondsFrom(0), 20)
    .option(
      "--checkpoint-limit <MiB>",
      "the most that a checkpoint's files may come to (default: 256)",
      count,
    )
    .option("--copies-limit <GiB>", "past this, idle copies are evicted (default: 20)", gibibytes)
    .option(
      "--share-files",
      "allow checkpoints, copies, move and get (default, unless there is --trust)",
    )
    .option("--no-share-files", "forbid them, until --share-files is given")
    .action(lazy(() => import("../commands/worker.ts"), "worker"));

  onSource("workers", "list the paired workers").addOption(json()).action(lazy(workers, "list"));

  withServiceOptions(program.command("hub"))
    .description("relay between sources and workers that cannot reach each other")
    .option("--listen <host:port>", "where both dial in (default: 127.0.0.1:7422)", address)
    .option("--cert <file>", "a certificate chain in PEM, to speak wss://")
    .option("--key <file>", "its private key")
    .option("--max-links <n>", "the workers that one source may have here (default: 10000)", count)
    .action(lazy(() => import("../commands/hub.ts"), "hub"));
}
