import type {
  ContentBlock,
  McpServer,
  PromptResponse,
  SessionConfigSelectOption,
} from "@agentclientprotocol/sdk/unstable";
import { type ChatSecrets, followChat, parseLine, resend } from "@farhand/client";
import { type ApprovalMode, type ChatDetail, FarhandError, messageOf } from "@farhand/core";
import { isFreer } from "@farhand/core/chat";
import { abortable } from "@farhand/core/support";
import type { Connection } from "../connect.ts";
import type { Loan } from "../lent-servers.ts";
import { hintAfterTurn } from "../projects/hints.ts";
import { syncChat } from "../projects/merging.ts";
import { sourceAwayNotice } from "../terminal/wording.ts";
import { answering } from "./answering.ts";
import { ChatUpdates } from "./chat-updates.ts";
import { Choices } from "./choices.ts";
import type { Editor } from "./editor.ts";
import { ownTurns } from "./own-turns.ts";
import { promptOf } from "./prompt-content.ts";
import { availableCommands, commands } from "./slash-commands.ts";

export interface Note {
  severity: "info" | "warning";
  text: string;
}

export interface SessionOptions extends Pick<Connection, "client" | "remote" | "server"> {
  secrets: ChatSecrets;
  editor: Editor;
  /** As it was when the session opened. */
  chat: ChatDetail;
  mode: ApprovalMode;
  models: SessionConfigSelectOption[];
  /** The editor's directory, and its servers. */
  cwd: string;
  mcpServers: McpServer[];
  /** What there was to say while the chat was made. */
  notes: Note[];
  /** Finds what to say with the chat's first prompt. */
  hint: (signal: AbortSignal) => Promise<string | undefined>;
  /** Whether that worker can connect to the source. */
  isLinked: (worker: string) => boolean;
}

/** One chat in the editor. It shows every turn, whoever started it. Closing it stops none. */
export class Session implements AsyncDisposable {
  readonly id: string;
  readonly choices: Choices;
  readonly #options: SessionOptions;
  readonly #updates: ChatUpdates;
  readonly #turns;
  readonly #answering;
  readonly #closed = new AbortController();
  readonly #replayed = Promise.withResolvers<void>();
  readonly #begun = Promise.withResolvers<void>();
  /** The prompts that have no answer yet, by what cancels them. */
  readonly #prompts = new Map<AbortController, Promise<unknown>>();
  #loan?: Promise<Loan | undefined>;

  constructor(options: SessionOptions) {
    const { client, editor, chat } = (this.#options = options);
    const closed = this.#closed.signal;
    this.id = chat.id;
    this.choices = new Choices({ ...options, closed });
    this.#updates = new ChatUpdates(editor, chat.lastSeq);
    this.#turns = ownTurns(client, chat.id, closed);
    const { calls } = this.#updates;
    const { choices } = this;
    this.#answering = answering({ client, editor, calls, choices, turns: this.#turns });
  }

  /** Sends the chat's history. What comes after it waits for `begin`. */
  replay(): Promise<void> {
    void this.#follow().catch(async (error: unknown) => {
      if (!this.#closed.signal.aborted && !this.#options.editor.replaying)
        await this.#options.editor.notice("error", messageOf(error));
      this.#closed.abort(error);
    });
    return abortable(this.#replayed.promise, this.#closed.signal);
  }

  /** Call it once the editor has the answer that opens the session. */
  begin(): void {
    const { editor, chat, secrets, notes } = this.#options;
    void editor.update({ sessionUpdate: "available_commands_update", availableCommands });
    for (const { severity, text } of notes) void editor.notice(severity, text);
    void this.#servers();
    // With no `serve`, this is also what takes up a turn that was left running.
    if (chat.turn || chat.queue.length > 0) secrets.give().catch(() => {});
    this.#begun.resolve();
  }

  async prompt(blocks: ContentBlock[], withdrawn: AbortSignal): Promise<PromptResponse> {
    const cancel = new AbortController();
    const stop = cancel.signal;
    // The request is also withdrawn when the editor leaves, which must not stop the turn.
    withdrawn.addEventListener("abort", () => this.#options.editor.hasGone || cancel.abort());
    const answer = this.#answer(blocks, stop);
    this.#prompts.set(cancel, answer);
    try {
      return await answer;
    } catch (error) {
      if (stop.aborted) return { stopReason: "cancelled" };
      throw error;
    } finally {
      this.#prompts.delete(cancel);
    }
  }

  /** Stops the editor's prompts, or with none the turn that it is showing. */
  async cancel(): Promise<void> {
    if (this.#prompts.size > 0) return this.cancelPrompts();
    await this.#options.client.abort(this.id).catch(() => {});
  }

  async cancelPrompts(): Promise<void> {
    for (const cancel of this.#prompts.keys()) cancel.abort();
    await Promise.allSettled(this.#prompts.values());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort(new FarhandError("closed", "The session was closed."));
    await (await this.#loan)?.[Symbol.asyncDispose]();
  }

  async #answer(blocks: ContentBlock[], stop: AbortSignal): Promise<PromptResponse> {
    const { client, secrets, remote, server, editor, cwd, isLinked } = this.#options;
    const signal = AbortSignal.any([stop, this.#closed.signal]);
    await abortable(this.#begun.promise, signal);
    const chat = await resend(() => client.getChat(this.id), { signal });
    const sharesDisk = !remote && !chat.worker && !chat.pool && !chat.copy;
    const content = await promptOf(blocks, sharesDisk, editor);

    const { command, argument } = parseLine(
      blocks[0]?.type === "text" ? content.text : "",
      commands,
    );
    if (command && command.run !== "turn") {
      await abortable(
        command.run(argument, { client, editor, choices: this.choices, cwd, remote, server }),
        signal,
      );
      return { stopReason: "end_turn" };
    }
    if (chat.worker !== null && !isLinked(chat.worker)) {
      const message = `This chat runs on worker ${chat.worker}. Give \`farhand acp\` the option --worker ${chat.worker}, or start \`farhand serve\` before the editor.`;
      throw new FarhandError("worker_offline", message);
    }
    const replied = command ? undefined : this.#answering.replyWith(content, stop);
    if (replied) return replied;

    const request = command ? { text: argument, compact: true as const } : content;
    const loan = (await abortable(this.#servers(), signal))?.id;
    if (chat.status === "new")
      void this.#options
        .hint(signal)
        .then((text) => (text ? editor.notice("warning", text) : undefined));
    if (chat.status === "new" && chat.copy) await abortable(this.#refreshProject(), signal);
    return this.#turns.run(undefined, stop, async (id) => {
      await secrets.give();
      signal.throwIfAborted();
      const { mode: approve } = this.choices;
      await client.send(this.id, { ...request, id, loan, approve, questions: true });
      // The user may have changed it while the prompt was on its way.
      if (isFreer(approve, this.choices.mode)) await client.tighten(this.id, this.choices.mode);
    });
  }

  async #follow(): Promise<void> {
    const { client, editor, chat, secrets } = this.#options;
    const { signal } = this.#closed;
    const onAsk = this.#answering.put;
    const follow = () => followChat(client, chat, { after: 0, signal, secrets, onAsk });
    for await (const event of await resend(follow, { signal })) {
      if (event.type === "source.lost") {
        await editor.wait(sourceAwayNotice);
      } else if (event.type === "source.found") {
        await editor.wait();
      } else {
        await this.#updates.show(event, this.#turns.has(event.turnId));
        this.#answering.follow(event);
        this.#turns.follow(event, this.#updates.usage);
        await this.choices.follow(event);
        if (event.type === "checkpoint.saved" && event.moment?.at === "end" && !editor.replaying)
          this.#tellChanges(event.moment.turnId).catch(() => {});
        if (editor.replaying && "seq" in event && event.seq >= chat.lastSeq) {
          editor.replaying = false;
          this.#replayed.resolve();
          await abortable(this.#begun.promise, signal);
        }
      }
    }
  }

  /** An editor opens its session with the panel, which may be long before the user has a task for it. */
  async #refreshProject(): Promise<void> {
    const { editor, notes } = this.#options;
    const warn = (text: string) =>
      void (notes.some((note) => note.text === text) || editor.notice("warning", text));
    await syncChat(this.#options, this.id, {}, { onWarning: warn }).then(
      ({ merged }) => merged.gaps.forEach(warn),
      (error: unknown) =>
        warn(`The chat has the project as it was when the session opened. ${messageOf(error)}`),
    );
  }

  async #tellChanges(turn: string): Promise<void> {
    const { client, editor, chat } = this.#options;
    if (!chat.project || !(await client.getChat(this.id)).copy) return;
    const text = await hintAfterTurn(client, this.id, turn, "/apply");
    if (text && !this.#closed.signal.aborted) await editor.notice("info", text);
  }

  /** Starts the editor's MCP servers, once. */
  #servers() {
    const { remote, editor, chat, cwd, mcpServers } = this.#options;
    const { signal } = this.#closed;
    const onFailure = (text: string) => void (signal.aborted || editor.notice("warning", text));
    const start = async () => {
      if (mcpServers.length === 0 || signal.aborted) return undefined;
      if (remote) throw new Error("With --server, the source cannot reach this machine.");
      const { bridgeServers } = await import("./editor-servers.ts");
      const taken = chat.definition.tools.flatMap((one) =>
        one.kind === "mcp" ? one.serverName : [],
      );
      return bridgeServers(mcpServers, { cwd, taken, onFailure, signal });
    };
    return (this.#loan ??= start().catch((error: unknown) =>
      onFailure(`The editor's MCP servers are left out. ${messageOf(error)}`),
    ));
  }
}
