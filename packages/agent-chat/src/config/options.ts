import { resolve } from "node:path";
import {
  type AgentDefinitionInput,
  type ApprovalMode,
  FarhandError,
  limits,
  type Pool,
  type Tool,
} from "@farhand/core";
import { poolSchema, type Prompt, promptSchema } from "@farhand/core/chat";
import type { FileChange } from "@farhand/core/store";
import { parseOrThrow, schemaDocumentSchema } from "@farhand/core/support";
import { type NewAttachment, storeAttachments } from "../log/attachments.ts";
import { type ChatHost, poolsOf } from "../host.ts";
import { compileOutputSchema } from "../turn/structured-output.ts";
import type { UserHandlers } from "../turn/user-handlers.ts";

/** What is left out stays as it is. */
export interface ChatSettings extends UserHandlers {
  /** On an existing chat, it takes effect with the next turn. */
  agent?: AgentDefinitionInput;
  /** Changes only the id of the agent's model, from the next turn. */
  model?: string;
  /** Where `agent` was read from; see the source's `reloadAgent`. */
  origin?: string;
  /** Values for the agent's `${NAME}` references, ahead of the environment's. Never stored. */
  variables?: Record<string, string>;
  /** Null for the source itself. Naming another moves the chat, with its files if they can be had. */
  worker?: string | null;
  /** In place of `worker`: the least loaded worker of a pool, and another if that is lost. */
  pool?: string | Pool;
  /** Whether to keep the working directory's state after each turn. Default: in a pool. */
  checkpoints?: boolean;
  /** A path on the worker. Default: its first root. */
  cwd?: string;
  /** If the chat runs on the source: its default directory, and where a relative `cwd` starts. */
  sourceCwd?: string;
  /** Tools for this chat alone. They are code, so pass them each time that it is opened. */
  tools?: readonly Tool[];
}

export interface SendOptions extends Pick<
  Prompt,
  "outputSchema" | "plan" | "compact" | "loan" | "automatic"
> {
  /** Default: `ask` if there is an `onApproval`, and otherwise `none`. */
  approve?: ApprovalMode;
  /** The time at which `approve` was chosen, if that was earlier. A `tighten` since then applies. */
  approvedAt?: number;
  /** Whether the model's questions wait for a reply. Default: if there is an `onQuestion`. */
  questions?: boolean;
  attachments?: readonly NewAttachment[];
  /** Accepts the prompt even if the worker is offline, to run when it is back. */
  waitForWorker?: boolean;
  /** The turn's id. If one of the chat's last 32 turns has it, that turn is returned instead. */
  id?: string;
}

/** The directory that the settings ask for. A worker's path is not touched: it may run another system. */
export function askedCwd(
  { cwd, sourceCwd }: ChatSettings,
  worker: string | null,
  arriving: boolean,
): string | undefined {
  const fromUser = worker === null && sourceCwd !== undefined && (arriving || cwd !== undefined);
  return fromUser ? resolve(sourceCwd, cwd ?? ".") : cwd;
}

export async function askedPool(
  { pool, worker }: ChatSettings,
  host: ChatHost,
): Promise<Pool | undefined> {
  if (pool === undefined) return undefined;
  if (worker !== undefined)
    throw new FarhandError("invalid_input", "Name either a worker or a pool, not both.");
  const asked = parseOrThrow(
    poolSchema,
    typeof pool === "string" ? { name: pool } : pool,
    "The pool",
  );
  await poolsOf(host).check(asked);
  return asked;
}

export function checkText(text: string): void {
  if (text.trim() === "") throw new FarhandError("invalid_input", "The prompt is empty.");
  if (text.length > limits.promptLength) {
    throw new FarhandError(
      "limit_exceeded",
      "The prompt is over 4 MiB. Attach the text as a file.",
    );
  }
}

/** A prompt as it is stored, and the changes that store its attachments. */
export function makePrompt(
  text: string,
  options: SendOptions,
  handlers: UserHandlers,
): { prompt: Prompt; files: FileChange[] } {
  const {
    outputSchema,
    plan,
    compact,
    loan,
    automatic,
    id,
    approve = handlers.onApproval ? "ask" : "none",
  } = options;
  if (!compact || text !== "") checkText(text);
  if (id !== undefined && (id === "" || id.length > 200)) {
    throw new FarhandError("invalid_input", "A turn's id has 1 to 200 characters.");
  }
  if (outputSchema)
    compileOutputSchema(parseOrThrow(schemaDocumentSchema, outputSchema, "The output schema"));
  const { attachments, files } = storeAttachments(options.attachments ?? []);
  const questions = (options.questions ?? handlers.onQuestion !== undefined) || undefined;
  const prompt = {
    text,
    approve,
    questions,
    attachments,
    outputSchema,
    plan,
    compact,
    loan,
    automatic,
  };
  return { prompt: parseOrThrow(promptSchema, prompt, "The prompt"), files };
}
