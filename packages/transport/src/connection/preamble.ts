import { FarhandError, protocolVersion } from "@farhand/core";
import { onAbort } from "@farhand/core/support";
import { z } from "zod";
import { bounds } from "../bounds.ts";
import type { ByteStream } from "./byte-stream.ts";
import { decodeJson } from "../json.ts";
import { fingerprintSchema } from "../pairing/keys.ts";
import { nameSchema } from "../pairing/names.ts";
import { refusalSchema } from "../pairing/refusal.ts";

// TLS asks for its key synchronously, and pairings live in a store. So one clear-text line each
// way first settles which key that is. Nothing in them is trusted until TLS has proved the key.

/** A hub never looks inside a link, so what it says to a source has a version of its own. */
export const hubVersion = 1;

/**
 * The worker speaks first, whoever dialled. `code` is there until it knows that it has joined.
 * Every version keeps these fields, so that a source can tell which of its workers it cannot talk to.
 */
export const helloSchema = z.object({
  name: nameSchema,
  key: fingerprintSchema,
  code: fingerprintSchema.optional(),
  /** The pool that `code` is for. A member goes on naming both, in case it was forgotten. */
  pool: nameSchema.optional(),
});
export type Hello = z.infer<typeof helloSchema>;

export const answerSchema = z.union([
  z.object({ use: z.enum(["key", "code"]), source: nameSchema, instance: nameSchema.optional() }),
  z.object({ refused: refusalSchema }),
]);

type Role = "source" | "worker" | "hub";

/** With no `message`, it tells a peer of another version which one we speak. */
export function writePreamble(stream: ByteStream, message = {}, version = protocolVersion): void {
  if (!stream.destroyed) stream.write(`farhand/${version} ${JSON.stringify(message)}\n`);
}

export function writeHubLine(stream: ByteStream, message?: object): void {
  writePreamble(stream, message, hubVersion);
}

/** Leaves whatever follows the line in the stream, for TLS. */
export async function readVersioned(
  stream: ByteStream,
): Promise<{ version: number; json: Buffer }> {
  const line = await readLine(stream);
  const [prefix, digits] = /^farhand\/(\d{1,6}) /.exec(line.toString("latin1")) ?? [];
  if (!prefix) throw notFarhand();
  return { version: Number(digits), json: line.subarray(prefix.length) };
}

/** Throws `version_mismatch` for a line of another version. */
export async function readPreamble<T>(
  stream: ByteStream,
  schema: z.ZodType<T>,
  from: Role,
  us: Role = "worker",
): Promise<T> {
  const { version, json } = await readVersioned(stream);
  const ours = from === "hub" || us === "hub" ? hubVersion : protocolVersion;
  if (version !== ours) throw versionMismatch([`the ${from}`, version], [`the ${us}`, ours]);
  return decodeJson(schema, json, `The ${from}'s preamble`);
}

type Speaker = [who: string, version: number];

export function versionMismatch(one: Speaker, other: Speaker): FarhandError {
  const [[older, old], [newer, current]] = one[1] < other[1] ? [one, other] : [other, one];
  return new FarhandError(
    "version_mismatch",
    `Upgrade Farhand on ${older}: it speaks protocol ${old}, and ${newer} speaks ${current}.`,
  );
}

function readLine(stream: ByteStream): Promise<Buffer> {
  const { promise, resolve, reject } = Promise.withResolvers<Buffer>();
  let bytes = Buffer.alloc(0);
  const receive = (chunk: Buffer) => {
    bytes = Buffer.concat([bytes, chunk]);
    const end = bytes.subarray(0, bounds.preambleBytes).indexOf("\n");
    if (end < 0 && bytes.length < bounds.preambleBytes) return;
    stream.pause().off("data", receive);
    if (end < 0) return reject(notFarhand());
    stream.unshift(bytes.subarray(end + 1));
    resolve(bytes.subarray(0, end));
  };
  stream.on("data", receive).resume();
  return promise.finally(onAbort(stream.lost, () => reject(stream.lost.reason)));
}

function notFarhand(): FarhandError {
  return new FarhandError("protocol", "The other side is not a Farhand link. Check the address.");
}
