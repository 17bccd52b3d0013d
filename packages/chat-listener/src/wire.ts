import { FarhandError } from "@farhand/core";
import {
  backendsInfoSchema,
  commandSchema,
  heldChatSchema,
  modelInfoSchema,
  modelQuerySchema,
  sessionRequestSchema,
  storeKnowledgeSchema,
  turnReportSchema,
} from "@farhand/core/backend";
import { clientEventSchema, isKnownEventType, workerLoadSchema } from "@farhand/core/chat";
import { type FileChange, fileChangeSchema } from "@farhand/core/store";
import {
  abortable,
  errorInfoSchema,
  parseBoundedJson,
  parseFromPeer,
  parseOrThrow,
  upgradeHint,
} from "@farhand/core/support";
import {
  adoptRequestSchema,
  applyRequestSchema,
  captureRequestSchema,
  checkpointIdSchema,
  checkpointRequestSchema,
  copyRequestSchema,
  mergeHistorySchema,
  packSchema,
  readRequestSchema,
  recoverRequestSchema,
  restoreRequestSchema,
  saveIdSchema,
  sessionKeySchema,
  surveyRequestSchema,
  syncRequestSchema,
} from "@farhand/core/workdirs";
import type { Channel } from "@farhand/transport";
import { z } from "zod";

/** `chat` carries one chat for as long as it is open; `control` carries one question and its answer. */
export const services = {
  chat: "chat",
  control: "chats",
  load: "load",
  workdirs: "workdirs",
} as const;

const message = <const T extends string, S extends z.ZodRawShape>(type: T, shape: S) =>
  z.object({ type: z.literal(type), ...shape });
const count = z.int().nonnegative();
const raw = z.custom<Uint8Array>((data) => data instanceof Uint8Array);
const headers = z.record(z.string(), z.string());
const sourceId = z.string().max(64).optional();
/** The `instanceId` of the source's store, if that has one. */
const storeId = z.string().max(64).optional();
const files = z.array(fileChangeSchema);
export const failureSchema = message("error", { error: errorInfoSchema });

/** A model's response travels as its head, chunks of its body in base64, and its end. */
const responsePartSchema = z.discriminatedUnion("type", [
  message("head", { status: z.int().min(200).max(599), headers }),
  message("chunk", { data: z.string() }),
  message("end", { error: errorInfoSchema.optional() }),
]);
export type ResponsePart = z.infer<typeof responsePartSchema>;

export const toWorkerSchema = z.discriminatedUnion("type", [
  /** Always first. `request.cursor` is the last batch received; `acked`, the last one committed. */
  message("open", {
    request: sessionRequestSchema,
    acked: count,
    source: sourceId,
    store: storeId,
  }),
  message("command", { command: commandSchema }),
  message("ack", { n: count }),
  message("lease", { at: z.number(), ms: count }),
  message("model.part", { call: count, part: responsePartSchema }),
  message("files", { transfer: count, files }),
  message("files.end", { transfer: count, error: errorInfoSchema.optional() }),
]);
export type ToWorker = z.infer<typeof toWorkerSchema>;

/** A kind of event that only a later release has is kept as `unknown`, and the turn goes on. */
function keepUnknown(event: unknown): unknown {
  if (typeof event !== "object" || event === null || !("type" in event)) return event;
  if (typeof event.type !== "string" || isKnownEventType(event.type)) return event;
  const { type: kind, ...data } = event;
  return { type: "unknown", kind, data };
}

export const toSourceSchema = z.discriminatedUnion("type", [
  message("batch", {
    n: count,
    events: z.array(z.preprocess(keepUnknown, clientEventSchema)),
    files,
  }),
  /** The command need not be sent again. */
  message("applied", { id: z.string() }),
  /** Asks for the stored files, less the first `skip` changes, which came before a cut. */
  message("files.wanted", { transfer: count, skip: count }),
  /** Asks the source to call the model, or after a cut for the parts beyond the first `skip`. */
  message("model.call", {
    call: count,
    skip: count,
    request: z.object({ path: z.string(), headers, body: z.string() }),
  }),
  /** `at` is the worker's time, and comes back with the lease. */
  message("lease.wanted", { at: z.number() }),
  /** No more of that response is wanted. */
  message("model.done", { call: count }),
  failureSchema,
]);
export type ToSource = z.infer<typeof toSourceSchema>;

export const questionSchema = z.discriminatedUnion("type", [
  message("info", {}),
  message("held", {}),
  message("models", { query: modelQuerySchema }),
  message("runtime", { backend: modelQuerySchema.shape.backend }),
  message("forget", {
    key: sessionKeySchema,
    placement: count,
    known: storeKnowledgeSchema.optional(),
    store: storeId,
  }),
]);
export type Question = z.infer<typeof questionSchema>;

export const answerSchemas = {
  info: message("info", {
    rootless: z.boolean().optional(),
    boot: z.string().max(64),
    backends: backendsInfoSchema.optional(),
  }),
  models: message("models", { models: z.array(modelInfoSchema).optional() }),
  runtime: message("runtime", { name: z.string().max(200).optional() }),
  held: message("held", { chats: z.array(heldChatSchema) }),
  forget: message("forget", { reports: z.array(turnReportSchema).max(64).optional() }),
};
export type Answer = z.infer<(typeof answerSchemas)[Question["type"]] | typeof failureSchema>;

export const loadWantedSchema = message("load.wanted", { source: sourceId });
export const loadSchema = message("load", { ...workerLoadSchema.shape, own: count });

export const workdirsSchema = z.discriminatedUnion("type", [
  message("checkpoint", { request: checkpointRequestSchema }),
  /** With `received`, which a worker that does not know it must not ignore. */
  message("checkpoint.rest", { request: checkpointRequestSchema }),
  message("place", { request: restoreRequestSchema }),
  /** The first release's `place`, which is only refused. */
  message("restore", {}),
  message("survey", { request: surveyRequestSchema }),
  message("saves", {}),
  message("recover", { request: recoverRequestSchema }),
  message("discard", { id: saveIdSchema }),
  message("read", { request: readRequestSchema }),
  message("capture", { request: captureRequestSchema }),
  message("pack", { pack: packSchema, from: count }),
  message("inspect", { request: captureRequestSchema }),
  message("copy.has", { key: sessionKeySchema }),
  /** `data` is the whole of each pack in `pushed`, in that order. */
  message("copy.make", { request: copyRequestSchema, pushed: z.array(packSchema), data: raw }),
  message("copy.confirm", { key: sessionKeySchema, id: checkpointIdSchema }),
  message("adopt", { request: adoptRequestSchema }),
  message("merge.apply", { request: applyRequestSchema }),
  message("merge.base", { history: mergeHistorySchema, cwd: applyRequestSchema.shape.cwd }),
  message("merge.sync", { request: syncRequestSchema }),
  message("pack.wanted", { id: packSchema.shape.id, from: count }),
  message("log.wanted", { from: count.optional() }),
  message("bytes", { data: raw }),
  message("done", { result: z.string().max(4096) }),
  /** Whoever asked knows its schema. */
  message("answer", { value: z.unknown() }),
  failureSchema,
]);
export type WorkdirsMessage = z.infer<typeof workdirsSchema>;

type Message =
  | ToWorker
  | ToSource
  | Question
  | Answer
  | WorkdirsMessage
  | z.infer<typeof loadWantedSchema | typeof loadSchema>;

/** The length of a JSON header, the header, and then its own `data` or that of each `write` in it. */
export function encode(outgoing: Message): Uint8Array {
  const blobs: Uint8Array[] = [];
  const detach = (holder: FileChange | Message) => {
    if (!("data" in holder)) return holder;
    blobs.push(holder.data);
    return { ...holder, data: holder.data.length };
  };
  const header =
    "files" in outgoing ? { ...outgoing, files: outgoing.files.map(detach) } : detach(outgoing);
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat([length, json, ...blobs]);
}

const holderSchema = z.looseObject({ data: count.optional() });
const attachmentsSchema = holderSchema.extend({ files: z.array(holderSchema).optional() });

/** Who a source is to its workers. */
export type SourceIds = Pick<Extract<ToWorker, { type: "open" }>, "source" | "store">;

export type Side = "source" | "worker";

/** Throws `protocol` or `limit_exceeded` for anything but a whole, valid message. */
export function decode<T>(schema: z.ZodType<T>, bytes: Uint8Array, reader: Side = "source"): T {
  const what = "A message on the chat channel";
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (buffer.length < 4) throw new FarhandError("protocol", `${what} has no readable header.`);
  let position = 4 + buffer.readUInt32BE();
  const json = parseBoundedJson(buffer.toString("utf8", 4, position), what, "protocol");
  const header = parseOrThrow(attachmentsSchema, json, what, "protocol");
  const attach = (holder: z.infer<typeof holderSchema>) =>
    holder.data === undefined
      ? holder
      : { ...holder, data: bytes.subarray(position, (position += holder.data)) };
  const whole = { ...attach(header), files: header.files?.map(attach) };
  if (position !== bytes.length) {
    throw new FarhandError("protocol", `${what} is not as long as its header says.`);
  }
  const hint = upgradeHint(reader === "source" ? "worker" : "source", reader);
  return parseFromPeer(schema, whole, what, { hint, code: "protocol" });
}

/**
 * Gives a channel's messages one at a time, and undefined at its end. Unlike `for await`, it leaves
 * the channel open when its caller throws, so that the error can be sent.
 */
export function readerOf<T>(channel: Channel, schema: z.ZodType<T>, reader: Side) {
  const incoming = channel[Symbol.asyncIterator]();
  return async (signal?: AbortSignal): Promise<T | undefined> => {
    const { done, value } = await abortable(incoming.next(), signal);
    return done ? undefined : decode(schema, value, reader);
  };
}
