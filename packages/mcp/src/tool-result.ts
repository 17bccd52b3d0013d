import type { ToolResult } from "@farhand/core";
import { isImage } from "@farhand/core/backend";
import { parseJson } from "@farhand/core/support";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";

type Image = NonNullable<ToolResult["images"]>[number];

/** What the model cannot take in is named, so that it knows that something was there. */
export function toToolResult({ content, structuredContent, isError }: CallToolResult): ToolResult {
  const parts = content.map(partOf);
  const texts = parts.filter((part) => typeof part === "string");
  const images = parts.filter((part) => typeof part !== "string");
  if (structuredContent !== undefined && !repeats(structuredContent, content)) {
    texts.push(JSON.stringify(structuredContent));
  }
  return {
    status: isError ? "failed" : "succeeded",
    output: texts.join("\n"),
    ...(images.length > 0 && { images }),
  };
}

function partOf(block: ContentBlock): string | Image {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return binary(block.type, block.data, block.mimeType);
    case "resource_link":
      return `[resource ${block.uri}: ${[block.name, block.description].filter(Boolean).join(". ")}]`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return `[resource ${resource.uri}]\n${resource.text}`;
      return binary(`resource ${resource.uri}`, resource.blob, resource.mimeType);
    }
  }
}

function binary(what: string, data: string, mimeType = "application/octet-stream"): string | Image {
  if (isImage({ mimeType })) return { mimeType, data };
  return `[${what}: ${Buffer.byteLength(data, "base64")} bytes of ${mimeType}, not shown]`;
}

/** Most servers send both forms, and many merely wrap the one in a field: `{"result": text}`. */
function repeats(structured: unknown, content: ContentBlock[]): boolean {
  const fields = typeof structured === "object" ? Object.values(structured ?? {}) : [];
  const forms = [structured, ...(fields.length === 1 ? fields : [])].map((form) =>
    JSON.stringify(form),
  );
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  return [
    JSON.stringify(content),
    ...texts.flatMap((text) => [JSON.stringify(text), JSON.stringify(parseJson(text))]),
  ].some((form) => form !== undefined && forms.includes(form));
}
