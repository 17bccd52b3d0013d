import { createHash } from "node:crypto";
import { type ChatEvent, FarhandError, hasCode, limits, type Store } from "@farhand/core";
import { chatEventSchema } from "@farhand/core/chat";
import {
  type ChatRecord,
  type FileChange,
  fileChangeSchema,
  readStoredFiles,
} from "@farhand/core/store";
import {
  checkFormat,
  parseBoundedJson,
  parseFromPeer,
  parseOrThrow,
  readLines,
} from "@farhand/core/support";
import { z } from "zod";
import { advance, type ChatState, importing, initialState, isActive, packsOf } from "./state.ts";
import type { Leases } from "../ownership/leases.ts";
import type { Projects } from "../projects/projects.ts";
import { packSchema } from "@farhand/core/workdirs";
import { importedNote, withNote } from "../turn/model-notes.ts";

const format = "farhand-chat";
/** Only the export of a chat with a project needs this version. The others stay at 1. */
const latestVersion = 2;
const commitBytes = 4 * 1024 * 1024;

const hint = "If a later release wrote the export, upgrade Farhand.";

const versionSchema = z.object({ format: z.literal(format), version: z.int() });
const headerSchema = z.object({
  id: z.string().regex(/^[a-z0-9]{1,64}$/),
  notes: z.array(z.string().max(100_000)).max(10),
});
const lineSchema = z.strictObject({
  event: chatEventSchema.optional(),
  file: z.looseObject({ data: z.base64().optional() }).optional(),
  pack: packSchema.extend({ offset: z.int().nonnegative(), data: z.base64() }).optional(),
  sha256: z.string().optional(),
});

interface Stores {
  store: Store;
  projects: Projects;
}

/** A header, the events, the session's files, its project's packs, and the SHA-256 of all the lines before it. */
export function exportChat(
  { store, projects }: Stores,
  record: ChatRecord,
  state: ChatState,
): AsyncIterable<string> {
  const { id } = record;
  if (isActive(state)) {
    throw new FarhandError(
      "conflict",
      `Chat ${id} has a turn running. Wait for it to end, or stop it.`,
    );
  }
  const hash = createHash("sha256");
  const line = (value: object) => {
    const text = JSON.stringify(value);
    hash.update(text);
    return `${text}\n`;
  };
  return (async function* () {
    const version = state.project ? latestVersion : 1;
    yield line({ format, version, id, notes: state.notes });
    for (let after = 0; ;) {
      const page = await store.readEvents(id, { after, limit: 1000 });
      if (page.length === 0) break;
      yield page.map((event) => line({ event })).join("");
      after += page.length;
    }
    for await (const change of readStoredFiles(store, id)) {
      const data = change.op === "write" ? Buffer.from(change.data).toString("base64") : undefined;
      yield line({ file: { ...change, data } });
    }
    for (const pack of packsOf(state)) {
      let offset = 0;
      for await (const bytes of projects.read(pack)) {
        yield line({ pack: { ...pack, offset, data: Buffer.from(bytes).toString("base64") } });
        offset += bytes.length;
      }
    }
    if ((await store.getChat(id))?.lastCommitId !== record.lastCommitId) {
      throw new FarhandError("conflict", `Chat ${id} changed during its export. Try again.`);
    }
    yield line({ sha256: hash.copy().digest("hex") });
  })();
}

export interface ImportOptions {
  /** Lets the chat go on, with the export's agent, directory and approvals. Otherwise it can only be read. */
  trusted?: boolean;
}

export async function importChat(
  { store, projects }: Stores,
  leases: Leases,
  bytes: AsyncIterable<Uint8Array>,
  { trusted }: ImportOptions = {},
): Promise<string> {
  const lines = readLines(bytes, limits.exportLineLength);
  try {
    const first = (await lines.next()).value?.text;
    if (first === undefined) throw invalid("There is nothing to import: the input is empty.");
    const { id, notes } = parseHeader(first);
    const epoch = await claim(store, leases, id);
    try {
      const commit = (part: object) =>
        leases.commit(id, { id: crypto.randomUUID(), epoch, ...part });
      const state = await copyLines(id, first, lines, commit, projects);
      await projects.keep({ packs: packsOf(state) }, id);
      // Any cursor will do that no worker has a cache for, and the chat's new key sees to that.
      const filesAt = { placement: 0, boot: "import", n: 0 };
      // A copy is made again from the last checkpoint, so its files do come along.
      const told = state.copy ? notes : withNote(notes, importedNote);
      const own = { filesAt, owed: [], notes: told, readOnly: !trusted };
      await commit({ meta: { ...state, ...own } });
    } catch (error) {
      await store.deleteChat(id, epoch).catch(() => {});
      throw error;
    }
    await store.releaseLease(id, epoch);
    return id;
  } finally {
    await lines.return(undefined);
  }
}

function parseHeader(line: string): z.infer<typeof headerSchema> {
  const header = parseJson(line, "This is not a Farhand export: its first line");
  const found = versionSchema.safeParse(header).data?.version;
  if (found === undefined) throw invalid("This is not a Farhand export: it has no header.");
  checkFormat("The export", found, latestVersion);
  return parseOrThrow(headerSchema, header, "The export's header");
}

/** Creates the chat, in place of what an import that was killed may have left. */
async function claim(store: Store, leases: Leases, id: string): Promise<number> {
  const existing = await store.getChat(id);
  if (existing?.meta === importing)
    await store.deleteChat(id, (await leases.acquire(existing)).lease.epoch);
  try {
    return (await leases.acquire(await store.createChat(id, importing))).lease.epoch;
  } catch (cause) {
    if (!hasCode(cause, "already_exists")) throw cause;
    throw new FarhandError(
      "already_exists",
      `This store already has chat ${id}. Remove that one first.`,
      { cause },
    );
  }
}

async function copyLines(
  id: string,
  header: string,
  lines: ReturnType<typeof readLines>,
  commit: (part: { events: ChatEvent[]; files: FileChange[] }) => Promise<void>,
  projects: Projects,
): Promise<ChatState> {
  const hash = createHash("sha256").update(header);
  const pending = { events: [] as ChatEvent[], files: [] as FileChange[], bytes: 0 };
  const flush = async () => {
    pending.bytes = 0;
    await commit({ events: pending.events.splice(0), files: pending.files.splice(0) });
  };
  let state = initialState(id);
  let seq = 0;
  let whole = false;
  for await (const { text, number } of lines) {
    const what = `Line ${number} of the export`;
    if (whole) throw invalid(`${what} comes after its end. A file holds one chat.`);
    const { event, file, pack, sha256 } = parseFromPeer(lineSchema, parseJson(text, what), what, {
      hint,
    });
    if (event) {
      if (event.chatId !== id || event.seq !== ++seq)
        throw invalid(`${what} is not event ${seq} of chat ${id}.`);
      state = advance(state, event);
      pending.events.push(event);
    } else if (file) {
      const data = file.data === undefined ? undefined : Buffer.from(file.data, "base64");
      pending.files.push(parseOrThrow(fileChangeSchema, { ...file, data }, what));
    } else if (pack) {
      const bytes = ReadableStream.from([Buffer.from(pack.data, "base64")]);
      await projects.append(pack, pack.offset, bytes);
    } else {
      whole = sha256 === hash.copy().digest("hex");
      if (!whole)
        throw invalid("The export is damaged or was edited: its checksum does not match.");
    }
    hash.update(text);
    if ((pending.bytes += text.length) >= commitBytes) await flush();
  }
  if (!whole) throw invalid("The export is cut short: its last line is missing.");
  if (state.definitionSeq === 0 || isActive(state))
    throw invalid("The export does not hold a whole chat.");
  await flush();
  return state;
}

function parseJson(text: string, what: string): unknown {
  try {
    return parseBoundedJson(text, what);
  } catch (error) {
    if (hasCode(error, "limit_exceeded")) throw error;
    throw invalid(`${what} is not JSON. The file may be cut short, or not UTF-8.`);
  }
}

function invalid(message: string): FarhandError {
  return new FarhandError("invalid_input", message);
}
