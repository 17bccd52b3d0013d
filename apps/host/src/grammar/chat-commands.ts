import type { ApprovalMode } from "@farhand/core";
import { Option } from "commander";
import { json, lazy, onSource, program } from "./program.ts";
import { count, countUpTo, label, repeated } from "./values.ts";

const turns = () => import("../commands/turns.ts");
const chats = () => import("../commands/chats.ts");
const files = () => import("../commands/files.ts");
const merges = () => import("../commands/apply.ts");
const move = () => import("../commands/move.ts");

const approve = () =>
  new Option(
    "--approve <mode>",
    "what needs approval: ask on the terminal, allow all, or allow none",
  )
    .choices(["ask", "all", "none"] satisfies ApprovalMode[])
    .default("ask");

/** A command that begins chats. */
const onNewChats = (usage: string, description: string) =>
  onSource(usage, description)
    .option(
      "--agent <file>",
      "an agent file, YAML or JSON (default: your default agent, or Copilot)",
    )
    .option(
      "--worker <name>",
      "where to run; . is this machine (default: here, or where the chat is)",
    )
    .addOption(
      new Option("--pool <name>", "or any worker of a pool, and another if that is lost").conflicts(
        "worker",
      ),
    )
    .option("--label <key=value>", "only the pool's workers with this label; repeatable", label)
    .option(
      "--checkpoints",
      "keep the directory's state after each turn (default in a pool or a copy)",
    )
    .option("--no-checkpoints", "do not")
    .option("--cwd <dir>", "a directory on the worker (default: its first root)")
    .option("--project <dir>", "work in a copy of this directory, which is on this machine")
    .addOption(
      new Option("--worktree", "or in a copy of --cwd, which is on the worker").conflicts(
        "project",
      ),
    )
    .option("--model <id>", "use this model, from this turn on")
    .addOption(approve());

/** A command that begins a chat or goes on with one. */
const onChat = (usage: string, description: string) =>
  onNewChats(usage, description)
    .addOption(
      new Option("--chat <id>", "continue this chat; the start of its id will do").conflicts([
        "project",
        "worktree",
        "attempts",
      ]),
    )
    .option("--attach <file>", "an image or a file from this machine; repeatable", repeated);

export function addChatCommands(): void {
  program.commandsGroup("Chats:");

  onChat("chat [prompt]", "work in a chat, in this terminal")
    .addOption(new Option("-c, --continue", "open this project's latest chat").conflicts("chat"))
    .action(lazy(() => import("../commands/chat.ts"), "chat"));

  onChat("run [prompt]", "run one turn; what is piped in follows the prompt, or is it")
    .option("--stdin", "wait for standard input, however long it takes")
    .option("--no-stdin", "leave standard input alone")
    .option("--schema <file>", "a JSON Schema that the answer must fit")
    .option("--attempts <n>", "run it in n chats, each in a copy of one snapshot", countUpTo(32))
    .addOption(json())
    .action(lazy(() => import("../commands/run.ts"), "run"));

  onNewChats(
    "acp",
    "be the agent of an ACP editor, such as Zed, on standard input and output",
  ).action(lazy(() => import("../acp/command.ts"), "acp"));

  onSource("attach <id>", "follow a chat's running turn, and answer its approvals")
    .addOption(approve())
    .addOption(json())
    .action(lazy(turns, "attach"));

  onSource("steer <id> <text>", "tell a chat's running turn something").action(
    lazy(turns, "steer"),
  );

  onSource("queue <id> [turn]", "list a chat's waiting prompts, or change one")
    .option("--edit <text>", "replace its text")
    .option("--first", "move it to the front")
    .addOption(new Option("--remove", "take it out").conflicts(["edit", "first"]))
    .addOption(json())
    .action(lazy(turns, "queue"));

  onSource("compact <id> [hint]", "summarise a chat, to free the model's context")
    .addOption(json())
    .action(lazy(turns, "compact"));

  onSource("move <id>", "take a chat and its files to another worker, even mid-turn")
    .requiredOption("--to <name>", "the worker; . is this machine")
    .option(
      "--cwd <dir>",
      "where the files go, such as a clone (default: an empty or new directory)",
    )
    .option("--no-files", "leave the files behind")
    .action(lazy(move, "move"));

  onSource("recover [save]", "get back what a move replaced in your directory, or list the saves")
    .option("--worker <name>", "the worker that has the directory (default: this machine)")
    .option("--into <dir>", "its own directory, even if that has changed; or an empty one")
    .addOption(new Option("--discard", "delete the save instead").conflicts("into"))
    .addOption(json())
    .action(lazy(move, "recover"));

  onSource("diff <id>", "show what a chat has changed, by its checkpoints")
    .option("--turn <n>", "only in its nth turn", count)
    .option("--stat", "only the files' names and line counts")
    .addOption(json())
    .action(lazy(files, "diff"));

  onSource("apply <id>", "merge a chat's changes into its project, as uncommitted edits")
    .option("--into <dir>", "into this directory on this machine instead")
    .addOption(
      new Option("--branch <name>", "make a branch of its work, and change no file").conflicts([
        "markers",
        "undo",
      ]),
    )
    .option("--markers", "write conflict markers (default: a conflict changes nothing)")
    .option("--undo", "take the latest apply back, and keep your later edits")
    .addOption(json())
    .action(lazy(merges, "apply"));

  onSource("sync <id>", "give a chat your newer edits of its project, and tell the model")
    .option("--from <dir>", "where the project is now, if it has moved")
    .option("--markers", "write conflict markers, for the model to resolve")
    .addOption(json())
    .action(lazy(merges, "sync"));

  onSource("get <id> <path>", "write a file from a chat's directory to standard output").action(
    lazy(files, "get"),
  );

  onSource("stop <id>", "stop a chat's running turn").action(lazy(turns, "stop"));
  onSource("chats", "list the chats").addOption(json()).action(lazy(chats, "list"));
  onSource("show <id>", "print a chat as a tree, or its events")
    .addOption(json())
    .action(lazy(chats, "show"));
  onSource("export <id>", "write a whole chat to standard output").action(
    lazy(chats, "exportChat"),
  );
  onSource("import <file>", "add an exported chat; - reads standard input")
    .option(
      "--trusted",
      "let it go on, with its agent and approvals (default: it can only be read)",
    )
    .action(lazy(chats, "importChat"));
  onSource("rm <id>", "stop a chat and delete it")
    .option("--force", "even if its copy has work that was never applied")
    .action(lazy(chats, "remove"));
}
