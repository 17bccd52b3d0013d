import { type ApprovalMode, FarhandError, limits } from "@farhand/core";
import { Serial } from "@farhand/core/support";
import { createStore, del, get, set } from "idb-keyval";
import { useEffect, useState } from "react";
import { sizeOf } from "../text/format.ts";
import { attempt, complain } from "../ui/toasts.tsx";
import type { Draft } from "./outbox.ts";
import { createValue, storedValue, useLive, useStored } from "./value.ts";

type Content = Pick<Draft, "text" | "files">;

const keptFiles = createStore("farhand-drafts", "files");
/** Tells the other tabs the id of a chat whose files have changed. */
const tabs = new BroadcastChannel("farhand-drafts");

function createDraft(chatId: string) {
  const text = storedValue(`draft.${chatId}`, "");
  const files = createValue<File[]>([]);
  const reading = new Serial();

  async function setFiles(next: File[]): Promise<void> {
    files.set(next);
    await (next.length > 0 ? set(chatId, next, keptFiles) : del(chatId, keptFiles));
    // oxlint-disable-next-line unicorn/require-post-message-target-origin
    tabs.postMessage(chatId);
  }

  const attach = (added: File[]) =>
    reading.run(async () => {
      checkSize([...files.snapshot(), ...added]);
      const copies = await Promise.all(added.map(copyOf));
      await setFiles([...files.snapshot(), ...copies]);
    });

  const actions = {
    setText: text.set,
    attach,
    /** The files, once those just attached have been read. */
    readFiles: () => reading.run(files.snapshot),
    /** If it fails, the text is as it was. */
    prepend: async (content: Content): Promise<void> => {
      await attach(content.files);
      text.set([content.text, text.snapshot()].filter(Boolean).join("\n\n"));
    },
    /** Leaves whatever was typed or attached after `content`. */
    remove(content: Content): void {
      const now = text.snapshot();
      if (now.startsWith(content.text)) text.set(now.slice(content.text.length));
      attempt(setFiles(files.snapshot().filter((file) => !content.files.includes(file))));
    },
  };
  return { text, files, actions };
}

/** What is being written for a chat. It survives a reload, and is the same in every tab. */
export function useDraft(chatId: string) {
  const [{ text, files, actions }] = useState(() => createDraft(chatId));
  const [approve, setApprove] = useStored<ApprovalMode>(`approve.${chatId}`, "ask");
  useEffect(() => {
    const load = () =>
      get<File[]>(chatId, keptFiles).then((kept) => files.set(kept ?? []), complain);
    const onMessage = ({ data }: MessageEvent) => data === chatId && void load();
    void load();
    tabs.addEventListener("message", onMessage);
    return () => tabs.removeEventListener("message", onMessage);
  }, [chatId, files]);
  return { ...actions, text: useLive(text), files: useLive(files), approve, setApprove };
}
export type DraftState = ReturnType<typeof useDraft>;

function checkSize(files: File[]): void {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (files.length <= limits.attachments && bytes <= limits.attachmentBytes) return;
  const most = `${limits.attachments} files, of ${sizeOf(limits.attachmentBytes)} in all`;
  throw new FarhandError("limit_exceeded", `A prompt takes at most ${most}.`);
}

/** A browser refuses to read a file that has changed since it was picked, as a log soon has. */
async function copyOf(file: File): Promise<File> {
  const bytes = await file.arrayBuffer().catch((cause: unknown) => {
    const message = `${file.name} cannot be read. If it is a folder, attach the files in it.`;
    throw new FarhandError("invalid_input", message, { cause });
  });
  return new File([bytes], file.name, { type: file.type });
}

export function setApprovalMode(chatId: string, mode: ApprovalMode): void {
  storedValue<ApprovalMode>(`approve.${chatId}`, "ask").set(mode);
}

export async function forgetDraft(chatId: string): Promise<void> {
  storedValue(`draft.${chatId}`, "").set("");
  setApprovalMode(chatId, "ask");
  await del(chatId, keptFiles);
}
