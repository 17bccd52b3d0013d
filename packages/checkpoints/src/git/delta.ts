import { damaged } from "../errors.ts";

const malformed = () => damaged("a delta is malformed");

/** The size of what a delta makes, from its first bytes. They give the size of its base, and then that. */
export function resultSizeOf(start: Buffer): number {
  let at = start.findIndex((byte) => byte < 128) + 1;
  for (let value = 0, scale = 1; at > 0 && at < start.length && scale < 2 ** 42; scale *= 128) {
    const next = start.readUInt8(at++);
    value += (next & 127) * scale;
    if (next < 128) return value;
  }
  throw malformed();
}

/** Applies a delta of gitformat-pack(5). `allow` sees the result's size before it is made. */
export function applyDelta(base: Buffer, delta: Buffer, allow: (size: number) => void): Buffer {
  let at = 0;
  const byte = () => {
    const value = delta[at++];
    if (value === undefined) throw malformed();
    return value;
  };
  const size = () => {
    for (let value = 0, scale = 1; scale < 2 ** 42; scale *= 128) {
      const next = byte();
      value += (next & 127) * scale;
      if (next < 128) return value;
    }
    throw malformed();
  };
  /** A number of which only the bytes flagged in `present` are stored. */
  const sparse = (present: number) => {
    let value = 0;
    for (let scale = 1; present > 0; present >>= 1, scale *= 256)
      if (present & 1) value += byte() * scale;
    return value;
  };

  if (size() !== base.length) throw malformed();
  const length = size();
  allow(length);
  const result = Buffer.alloc(length);
  let filled = 0;
  while (at < delta.length) {
    const command = byte();
    const copies = command >= 128;
    const source = copies ? base : delta;
    const start = copies ? sparse(command & 15) : at;
    const count = copies ? sparse((command >> 4) & 7) || 0x10000 : command;
    if (count === 0 || start + count > source.length || filled + count > length) throw malformed();
    filled += source.copy(result, filled, start, start + count);
    if (!copies) at += count;
  }
  if (filled < length) throw malformed();
  return result;
}
