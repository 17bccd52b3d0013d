import { checkFormat } from "@farhand/core/support";
import { damaged, overLimit } from "../errors.ts";
import { ByteReader } from "../git/byte-reader.ts";
import { applyDelta } from "../git/delta.ts";
import {
  deflatedBound,
  idDelta,
  inflateExactly,
  type ObjectType,
  wholeTypes,
} from "../git/pack-file.ts";
import { gitStream } from "../git/run.ts";
import { blockBytes, checkpointLimits, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { formatOf } from "./manifest.ts";
import { ObjectWalk } from "./object-walk.ts";
import type { CheckpointStorage } from "./storage.ts";

const magic = "FHCP";
const latestFormat = 3;
const gitPackHeader = "PACK\0\0\0\x02";
const packOptions = ["--threads=1", "--window=4", "--compression=3"];

/** A frame for each checkpoint: the magic, its format, its id, and a thin git pack. */
export async function* pack(storage: CheckpointStorage, ids: string[], have: string[], pace: Pace) {
  const bases = storage.bases();
  const held = new Set(bases.map(({ id }) => id));
  for (const id of have) if (storage.has(id)) held.add(id);
  const wanted = new Set(ids).difference(held);
  if (wanted.size === 0) return;
  for (const id of wanted) await storage.manifest(id);
  const packs = storage.objects.packs(new Set(bases.flatMap((base) => base.packs)));
  const walk = new ObjectWalk(storage, pace, packs);
  for (const id of held) await walk.addCheckpoint(id);
  walk.take();

  let previous = [...held].at(-1);
  for (const id of wanted) {
    await walk.addCheckpoint(id);
    const base = previous && (await storage.manifest(previous)).files;
    yield* frame(storage, id, walk.take(), base, pace.signal);
    previous = id;
  }
}

/** `objects` maps each id to a path. Git makes deltas against what has the same path in the tree `base`. */
export async function* frame(
  storage: CheckpointStorage,
  id: string,
  objects: Map<string, string>,
  base: string | undefined,
  signal: AbortSignal | undefined,
) {
  const list = Array.from(objects, ([object, path]) => objectLine(object, path));
  const format = formatOf(await storage.manifest(id));
  let header = [Buffer.from(magic), Buffer.of(format), Buffer.from(id, "hex")];
  const args = ["pack-objects", "--stdout", "--quiet", ...packOptions];
  const input = base ? [`-${base}`, ...list] : list;
  for await (const chunk of gitStream(storage.location, args, { input, signal })) {
    yield header.length > 0 ? Buffer.concat([...header, chunk]) : chunk;
    header = [];
  }
}

/** An object as `git pack-objects` takes it. The path only helps git to find similar ones. */
export function objectLine(id: string, path: string): string {
  return `${id} ${path.replaceAll("\n", "")}`;
}

/** Reads frames without git, so that every size is checked before it is allocated. */
export async function unpack(
  storage: CheckpointStorage,
  bytes: AsyncIterable<Uint8Array>,
  pace: Pace,
  maxTotalBytes?: number,
) {
  await using reader = new ByteReader(bytes, pace.signal);
  let expanded = 0;
  const allow = (size: number) => {
    const { unpackTimes, unpackRatio } = checkpointLimits;
    const total = unpackTimes * storage.maxObjectBytes + unpackRatio * reader.position;
    expanded += Math.max(size, blockBytes);
    if (size <= storage.maxObjectBytes && expanded <= total) return;
    throw overLimit(
      `The checkpoint data expands to more than a limit of ${sizeText(storage.maxBytes)} allows. If it is sound, raise the limit.`,
    );
  };

  while (!(await reader.atEnd())) {
    const { id, count } = await readHeader(reader);
    const repeated = storage.has(id);
    for (let left = count; left > 0; left--) {
      if (pace.due) await pace.rest();
      const entry = await readEntry(reader, allow);
      if (repeated) continue;
      if ("type" in entry) await storage.objects.write(entry.type, entry.data);
      else {
        // The base may be a file of the project, which can be larger than anything in a frame.
        const baseBytes = storage.objects.sizeOf(entry.base);
        if (baseBytes > storage.maxObjectBytes) allow(baseBytes);
        const { type, body } = await storage.objects.read(entry.base);
        await storage.objects.write(
          type,
          applyDelta(body, entry.data, (size) => allow(Math.max(size, body.length))),
        );
      }
    }
    // The pack's checksum adds nothing: `admit` finds every object by the hash of its content.
    await reader.take(20);
    await storage.admit(id, pace, maxTotalBytes);
  }
}

async function readHeader(reader: ByteReader): Promise<{ id: string; count: number }> {
  const start = await reader.take(magic.length + 1);
  if (start.toString("latin1", 0, magic.length) !== magic) throw damaged("it is not a pack");
  const format = start.readUInt8(magic.length);
  if (format !== 1) checkFormat("This checkpoint", format, latestFormat);
  const id = (await reader.take(20)).toString("hex");
  if ((await reader.take(8)).toString("latin1") !== gitPackHeader)
    throw damaged("it is not a pack");
  return { id, count: (await reader.take(4)).readUInt32BE() };
}

async function readEntry(
  reader: ByteReader,
  allow: (size: number) => void,
): Promise<{ data: Buffer } & ({ type: ObjectType } | { base: string })> {
  let byte = (await reader.take(1)).readUInt8();
  const kind = (byte >> 4) & 7;
  let size = byte & 15;
  for (let scale = 16; byte >= 128; scale *= 128) {
    if (scale > 2 ** 42) throw damaged("an object's size is malformed");
    byte = (await reader.take(1)).readUInt8();
    size += (byte & 127) * scale;
  }
  allow(size);
  const type = wholeTypes[kind];
  if (type) return { type, data: await readDeflated(reader, size) };
  if (kind !== idDelta) throw damaged(`it holds an object of kind ${kind}`);
  return { base: (await reader.take(20)).toString("hex"), data: await readDeflated(reader, size) };
}

/** A pack does not say how long the compressed form is: zlib finds its end. */
async function readDeflated(reader: ByteReader, size: number): Promise<Buffer> {
  const longest = deflatedBound(size);
  const input = (await reader.peek(longest)).subarray(0, longest);
  const { data, used } = await inflateExactly(input, size);
  await reader.take(used);
  return data;
}
