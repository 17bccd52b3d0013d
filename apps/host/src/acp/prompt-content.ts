import { stat } from "node:fs/promises";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import type { ContentBlock, ResourceLink } from "@agentclientprotocol/sdk/unstable";
import { FarhandError, messageOf } from "@farhand/core";
import type { PromptRequest } from "@farhand/core/api";
import { readAttachment } from "../chat-settings.ts";
import type { Editor } from "./editor.ts";
import { fenced } from "./tool-content.ts";

type Attachment = NonNullable<PromptRequest["attachments"]>[number];

/**
 * An editor's prompt as a chat's. What the editor names is on its machine: unless the tools run
 * there too (`sharesDisk`), a linked file is sent along, and its path is never given as the worker's.
 */
export async function promptOf(
  blocks: ContentBlock[],
  sharesDisk: boolean,
  editor: Editor,
): Promise<Pick<PromptRequest, "text" | "attachments">> {
  const context: string[] = [];
  const attachments: Attachment[] = [];
  const linked = new Map<string, string>();
  const where = sharesDisk ? "" : ", on the user's machine and not yours";

  async function link({ uri, name }: ResourceLink): Promise<string> {
    const path = pathOf(uri);
    if (path === undefined) return `[${name}](${uri})`;
    if (sharesDisk) return path;
    try {
      if (!(await stat(path)).isFile()) throw new Error("it is not a file");
      attachments.push(await readAttachment(path));
      context.push(`${name} is attached. It is a copy of ${uri}${where}.`);
    } catch (error) {
      context.push(`${name} is ${uri}${where}. It could not be sent.`);
      await editor.notice("warning", `${name} was not sent to the worker: ${messageOf(error)}`);
    }
    return name;
  }

  /** What stands for the block in the user's sentence. */
  async function take(block: ContentBlock): Promise<string> {
    switch (block.type) {
      case "text":
        return block.text;
      case "image": {
        const { mimeType, data, uri } = block;
        const unnamed = `image-${attachments.length + 1}.${/\/(\w+)/.exec(mimeType)?.[1] ?? "bin"}`;
        attachments.push({ name: uri && pathOf(uri) ? nameOf(uri) : unnamed, mimeType, data });
        return "";
      }
      case "resource": {
        const { resource } = block;
        const name = nameOf(resource.uri);
        const mimeType = resource.mimeType ?? "application/octet-stream";
        if ("text" in resource)
          context.push(`${name} (${resource.uri}${where}):\n${fenced(resource.text)}`);
        else attachments.push({ name, mimeType, data: resource.blob });
        return name;
      }
      case "resource_link":
        if (!linked.has(block.uri)) linked.set(block.uri, await link(block));
        return linked.get(block.uri) ?? "";
      case "audio":
        throw new FarhandError(
          "invalid_input",
          "Farhand takes no audio. Send text, images or files.",
        );
    }
  }

  let sentence = "";
  let last: ContentBlock | undefined;
  for (const block of blocks) {
    const piece = await take(block);
    const touches = /\S/.test(sentence.at(-1) ?? "") && /^[^\s.,;:!?)]/.test(piece);
    if (touches) sentence += block.type === "text" && last?.type === "text" ? "\n\n" : " ";
    sentence += piece;
    last = block;
  }
  const text = [sentence || attachments.map(({ name }) => name).join(", "), ...context].join(
    "\n\n",
  );
  return { text, attachments: attachments.length > 0 ? attachments : undefined };
}

/** Undefined unless it is a file of this machine. */
function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

function nameOf(uri: string): string {
  const path = pathOf(uri)?.replaceAll("\\", "/") ?? URL.parse(uri)?.pathname ?? uri;
  return posix.basename(path).slice(-255) || "resource";
}
