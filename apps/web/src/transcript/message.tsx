import type { Attachment, MessageNode } from "@farhand/core";
import { isImage } from "@farhand/core/backend";
import { Paperclip } from "lucide-react";
import { use } from "react";
import { useSource } from "../state/source.ts";
import { firstWords, sizeOf } from "../text/format.ts";
import { LongText } from "../text/long-text.tsx";
import { Markdown } from "../text/markdown.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Fold } from "../ui/fold.tsx";
import { saveFile } from "../ui/save-file.ts";
import { attempt } from "../ui/toasts.tsx";
import { useLoaded } from "../ui/use-loaded.ts";
import { ChatContext } from "./chat-context.ts";

export function Message({ node: { role, text, state, attachments } }: { node: MessageNode }) {
  const streaming = state === "streaming";
  if (role === "user") {
    return (
      <article className="message user" aria-label="You">
        <LongText text={text} />
        {attachments && attachments.length > 0 && (
          <div className="chips">
            {attachments.map((file) => (
              <Attached key={file.id} file={file} />
            ))}
          </div>
        )}
        {state === "partial" && <small>The turn ended before the model saw this.</small>}
      </article>
    );
  }
  if (!text.trim()) return null;
  if (role === "reasoning") {
    const summary = (
      <>
        {streaming ? "Thinking" : "Thought"}
        <span className="clip faint">{firstWords(text)}</span>
      </>
    );
    return (
      <Fold summary={summary}>
        <Markdown text={text} streaming={streaming} />
      </Fold>
    );
  }
  return (
    <article className="message assistant" aria-label="Agent" aria-busy={streaming}>
      <Markdown text={text} streaming={streaming} />
      {state === "partial" && <small>Cut off here.</small>}
      {!streaming && <CopyButton text={text} label="Copy the message" />}
    </article>
  );
}

function Attached({ file }: { file: Attachment }) {
  const { client } = useSource();
  const { chatId } = use(ChatContext);
  const read = () => client.attachment(chatId, file.id);
  const { value: picture } = useLoaded(file.id, async () =>
    isImage(file) && file.size < 2 ** 22
      ? `data:${file.mimeType};base64,${(await read()).toBase64()}`
      : undefined,
  );
  const save = async () => saveFile(file.name, [await read()]);
  return (
    <button className="chip" title="Download" onClick={() => attempt(save())}>
      {picture ? <img src={picture} alt="" /> : <Paperclip />}
      <span className="clip">{file.name}</span>
      <span className="faint">{sizeOf(file.size)}</span>
    </button>
  );
}
