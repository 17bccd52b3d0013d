import { isUtf8 } from "node:buffer";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import type { Objects } from "../git/objects.ts";
import type { Pace } from "../pace.ts";

const digits =
  "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const lineBytes = 52;

/**
 * Turns a patch of text that is not UTF-8, which JSON cannot carry, into one of git's binary
 * patches. Git has no option for that. `patch` must have been made with `--full-index`.
 */
export async function asBinaryPatch(objects: Objects, patch: Buffer, pace: Pace): Promise<Buffer> {
  const sections: Buffer[] = [];
  for (const text of patch.toString("latin1").split(/(?<=\n)(?=diff --git )/)) {
    const section = Buffer.from(text, "latin1");
    const [header, before, after] = /^.*?\nindex (\w+)\.\.(\w+)[^\n]*\n/s.exec(text) ?? [];
    if (isUtf8(section) || !before || !after) sections.push(section);
    else {
      const hunks = (await literal(objects, after, pace)) + (await literal(objects, before, pace));
      sections.push(Buffer.from(`${header}GIT binary patch\n${hunks}`));
    }
  }
  return Buffer.concat(sections);
}

/** A whole file, deflated, in lines of base 85 that each start with a letter for their length. */
async function literal(objects: Objects, id: string, pace: Pace): Promise<string> {
  const content = /^0+$/.test(id) ? Buffer.alloc(0) : await objects.body(id, "blob");
  const data = await promisify(deflate)(content);
  let text = `literal ${content.length}\n`;
  for (let start = 0; start < data.length; start += lineBytes) {
    if (pace.due) await pace.rest();
    const line = Buffer.alloc(lineBytes);
    const length = data.copy(line, 0, start);
    const letters = [digits.charAt(9 + length)];
    for (let at = 0; at < length; at += 4) {
      const word = line.readUInt32BE(at);
      for (let scale = 85 ** 4; scale >= 1; scale /= 85)
        letters.push(digits.charAt(Math.floor(word / scale) % 85));
    }
    text += `${letters.join("")}\n`;
  }
  return `${text}\n`;
}
