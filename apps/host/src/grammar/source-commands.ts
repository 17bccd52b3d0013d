import { Option } from "commander";
import { withServiceOptions } from "./operating.ts";
import { command, json, lazy, onSource, onStore, program } from "./program.ts";
import { address, port, repeated, seconds } from "./values.ts";

const tokens = () => import("../commands/tokens.ts");
const login = () => import("../commands/login.ts");

export function addSourceCommands(): void {
  program.commandsGroup("The source:");

  command("start", "a source, a worker and the page, on this machine")
    .option("--root <dir>", "a directory to work in; repeatable (default: this one)", repeated)
    .option("--port <n>", "the page's port, on loopback (default: 7421, or any free one)", port)
    .option("--listen <host:port>", "where workers dial in (default: 127.0.0.1:7420)", address)
    .addOption(
      new Option("--tour", "the scripted tour, even if you have a model").conflicts("root"),
    )
    .action(lazy(() => import("../commands/start.ts"), "start"));

  command("demo", "an offline tour: the real runtime, a scripted model").action(
    lazy(() => import("../demo/tour.ts"), "demo"),
  );

  withServiceOptions(
    onStore("serve", "run the source: it owns the chats, and workers connect to it"),
  )
    .option("--port <n>", "the port of the page and the API (default: 7421, or any free one)", port)
    .option("--host <address>", "their address (default: 127.0.0.1); any other needs TLS")
    .option("--cert <file>", "a certificate chain in PEM, to speak https://")
    .option("--key <file>", "its private key")
    .option("--behind-proxy <https://url>", "or the address of a proxy that speaks it for them")
    .option("--allow-origin <origin>", "a site whose pages may call the API; repeatable", repeated)
    .option("--listen <host:port>", "where workers dial in (default: 127.0.0.1:7420)", address)
    .option("--url <ws://host:port>", "the address at which workers reach --listen")
    .option("--hub <url>", "a hub at which workers reach this source; repeatable", repeated)
    .option(
      "--listen-sources <host:port>",
      "on MongoDB, where other sources dial in (default: --listen's host, any port)",
      address,
    )
    .option("--lease <seconds>", "how long a silent source keeps its chats (default: 10)", seconds)
    .option(
      "--failover <seconds>",
      "how long a silent worker keeps its pool chats (default: 15)",
      seconds,
    )
    .option("--tools <file>", "a module whose default export lists tools to run here")
    .option("--mcp <file>", "MCP servers that agents may name, to run here")
    .action(lazy(() => import("../commands/serve.ts"), "serve"));

  command("link", "print the link that opens the running serve's page, signed in").action(
    lazy(tokens, "link"),
  );
  const token = command("token", "make, list and revoke the API's tokens");
  onSource("create <name>", "print a new token; a full one is a shell on the source", token)
    .option("--read-only", "one that sees every chat, and changes nothing")
    .action(lazy(tokens, "create"));
  onSource("list", "list the tokens", token).addOption(json()).action(lazy(tokens, "list"));
  onSource("revoke <name>", "revoke a token, and end its streams", token).action(
    lazy(tokens, "revoke"),
  );

  command("login", "sign this machine in to GitHub Copilot")
    .option("--host <name>", "github.com, or NAME.ghe.com")
    .option("--status", "only say who is signed in, and by what")
    .addOption(json())
    .action(lazy(login, "login"));

  command("logout", "delete the stored login").action(lazy(login, "logout"));

  onSource("models", "list the models of every back end")
    .option("--worker <name>", "those on a worker (default: on the source)")
    .option("--verify", "try each model of copilot-api, which spends quota")
    .addOption(json())
    .action(lazy(() => import("../commands/models.ts"), "models"));

  onSource("doctor", "check each hop from the store to the model, and name the cure")
    .option("--worker <name>", "only this worker; . is the source's machine")
    .option("--agent <file>", "the agent whose model to try (default: the default agent)")
    .option("--ask-model", "also send a prompt to a Copilot or ACP model, which spends quota")
    .addOption(json())
    .action(lazy(() => import("../doctor/command.ts"), "doctor"));
}
