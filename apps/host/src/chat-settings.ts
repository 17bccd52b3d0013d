import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, posix, resolve } from "node:path";
import { type FarhandClient, valuesFor } from "@farhand/client";
import {
  type AgentDefinition,
  type ApprovalMode,
  type ChatDetail,
  FarhandError,
  hasCode,
  limits,
} from "@farhand/core";
import type { ChatSettingsRequest, MoveRequest } from "@farhand/core/api";
import { allWorkers, type StoreOption } from "./connect.ts";
import { configuredAgent } from "./default-agent.ts";
import { failWith } from "./failure.ts";
import { realPath } from "./projects/here.ts";
import { projectSentHere } from "./projects/sent-projects.ts";
import { readAgentFile, readAgentWithoutRules } from "./user-files.ts";

/** The options that `run` and `chat` share. */
export interface ChatOptions extends StoreOption {
  agent?: string;
  model?: string;
  worker?: string;
  pool?: string;
  label?: Record<string, string>;
  checkpoints?: boolean;
  chat?: string;
  cwd?: string;
  project?: string;
  worktree?: boolean;
  attempts?: number;
  attach?: string[];
  approve: ApprovalMode;
}

/** `project`, which starts from `sourceCwd`, and `worktree` shape only a new chat. */
export type ChatSettings = ChatSettingsRequest &
  Pick<ChatOptions, "project" | "worktree"> & { agent?: AgentDefinition };

/** Reads what the options name, so that a mistake shows before anything is started. */
export async function readSettings(options: ChatOptions, resuming: boolean): Promise<ChatSettings> {
  const { pool, label: labels, checkpoints, model, cwd, project, worktree } = options;
  if (labels && pool === undefined)
    throw new FarhandError(
      "invalid_input",
      "--label narrows a pool. Name one with --pool, or '*' for all workers.",
    );
  checkCopy(options);
  const origin = options.agent && resolve(options.agent);
  const named = origin ? { agent: await readAgentWithoutRules(origin), origin } : undefined;
  return {
    ...(named ?? (resuming || options.server ? undefined : await configuredAgent())),
    worker: options.worker === "." ? null : options.worker,
    pool: pool === undefined ? undefined : { name: pool, labels },
    checkpoints,
    model,
    cwd,
    project,
    worktree,
    sourceCwd: resolve("."),
  };
}

function checkCopy({ project, worktree, attempts, cwd, pool, checkpoints }: ChatOptions): void {
  const refuse = (message: string) => {
    throw new FarhandError("invalid_input", message);
  };
  if (project === undefined && !worktree && attempts === undefined) return;
  if (project?.trim() === "") refuse("--project needs a directory, such as `.`.");
  if (checkpoints === false) refuse("A chat that works in a copy always keeps checkpoints.");
  if (worktree && pool !== undefined)
    refuse(
      "--worktree copies a directory of one worker's. For a pool, send one with --project DIR.",
    );
  if (!worktree && cwd !== undefined)
    refuse(
      "A copy takes no --cwd. To start in a subdirectory, name it: --project DIR/SUB. To copy a directory that is on the worker, use --worktree.",
    );
}

/** For a command whose `--project` starts from the current directory. */
export async function checkProject({ project }: ChatOptions): Promise<void> {
  if (!project) return;
  const path = resolve(project);
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR")
      throw new FarhandError("not_found", `There is no directory ${path} for --project.`);
    return failWith("invalid_input", `The project ${path} cannot be read`)(error);
  });
  if (!found.isDirectory())
    throw new FarhandError(
      "invalid_input",
      `${path} is a file. --project takes a directory, and --attach a file.`,
    );
}

/** Picks the workers that a chat with these settings may need. */
export function workersFor({ agent, worker, pool }: ChatSettings, id: string | undefined) {
  return async (client: FarhandClient): Promise<string[]> => {
    const existing = id === undefined ? undefined : await client.findChat(id);
    const definition = agent ?? existing?.definition;
    // A pool or a trust profile may choose the worker, and child chats may run on any.
    if (
      pool ??
      existing?.pool ??
      definition?.metadata?.["trust-profile"] ??
      definition?.tools.some(({ kind }) => kind === "agent-session")
    )
      return allWorkers(client);
    return [worker, existing?.worker].filter((name) => typeof name === "string");
  };
}

/** For the new chats that follow `chat`. If that has a copy, so do they, unless the options name a place. */
export function settingsAfter(
  settings: ChatSettings,
  chat: Pick<ChatDetail, "copy" | "project" | "worker" | "pool" | "readOnly">,
  server?: string,
): ChatSettings {
  const { copy, project, worker, pool, readOnly } = chat;
  const namesPlace = settings.worktree || (settings.project ?? settings.cwd) !== undefined;
  // An export may name any directory.
  if (!copy || !project || readOnly || namesPlace) return settings;
  const { path, subdirectory } = project;
  const namesMachine = settings.worker !== undefined || settings.pool !== undefined;
  if (projectSentHere(chat, server)) {
    // An apply may have put a link in the subdirectory's place, which would lead to other files.
    const inner = resolve(path, subdirectory);
    const isPlain = !subdirectory.includes("..") && realPath(inner) === inner;
    const machine = namesMachine ? {} : pool ? { pool } : { worker };
    return { ...settings, ...machine, project: isPlain ? inner : path };
  }
  if (namesMachine) return settings;
  const cwd = posix.join(path, subdirectory);
  return { ...settings, worker: project.worker ?? null, worktree: true, cwd };
}

export function applySettings(
  client: FarhandClient,
  settings: ChatSettings,
  chat: ChatDetail,
): Promise<ChatDetail> {
  // With --worktree, the directory is what new chats get a copy of.
  const changes = settings.worktree ? { ...settings, cwd: undefined } : settings;
  return withSettings(changes, chat, (request) => client.updateChat(chat.id, request));
}

/** Has `send` give the source these settings, with the values of the agent's variables. */
export async function withSettings(
  { project: _project, worktree: _worktree, ...settings }: ChatSettings,
  existing: ChatDetail | undefined,
  send: (request: ChatSettingsRequest) => Promise<ChatDetail>,
): Promise<ChatDetail> {
  const variables = valuesFor(settings.agent ?? existing?.definition, process.env);
  try {
    return await send({ ...settings, variables });
  } catch (error) {
    // If the source refused a rule of the agent's profile, this throws the same fault with its line.
    if (settings.origin && hasCode(error, "invalid_input")) await readAgentFile(settings.origin);
    throw error;
  }
}

/** A move to the source goes to `here`, the user's directory, unless the source is on another machine. */
export function fromHere(request: MoveRequest, here: string | undefined): MoveRequest {
  const isHere = request.to === null && here !== undefined;
  return isHere ? { ...request, cwd: resolve(here, request.cwd ?? ".") } : request;
}

export async function readAttachments(paths: string[]) {
  const attachments = [];
  let room = limits.attachmentBytes;
  for (const path of paths) {
    const attachment = await readAttachment(path, room);
    room -= Buffer.byteLength(attachment.data, "base64");
    attachments.push(attachment);
  }
  return attachments;
}

export async function readAttachment(path: string, room = limits.attachmentBytes) {
  try {
    // A pipe or a device has no size to check first.
    const bytes = Buffer.concat(await createReadStream(path, { end: room }).toArray());
    if (bytes.length > room) throw new Error("it would take the attachments over 20 MiB");
    const { getMimeType } = await import("hono/utils/mime");
    const mimeType = getMimeType(path.toLowerCase())?.split(";")[0] ?? "application/octet-stream";
    return { name: basename(path), mimeType, data: bytes.toString("base64") };
  } catch (cause) {
    return failWith("invalid_input", `${path} cannot be attached`)(cause);
  }
}
