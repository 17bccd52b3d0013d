import { includePath, listFiles, type Restored, type SecretsReport } from "@farhand/core/workdirs";
import type { Notice } from "../turn/model-notes.ts";

// What the user and the model are told of a project's secrets.

/** What became of the included files in one copy. */
export interface Placed extends Pick<Restored, "unplaced"> {
  /** Whether the source could not open them. */
  unopened?: boolean;
}

/** For a capture that a chat has just been given. */
export function secretsSent({
  included,
  skipped,
  withheld,
  behind,
  unignored,
}: SecretsReport = {}): Notice[] {
  const notices: Notice[] = [];
  if (included) {
    const text = `These ignored files come along, sealed, and are in no diff or export: ${listFiles(included)}`;
    const forModel = `These files are the user's secrets. Changes to them are not kept, nor is a commit that has one: ${listFiles(included)}`;
    notices.push({ level: "info", text, forModel });
  }
  if (skipped) {
    const text = `${includePath} names these, but links and files that cannot be read do not come along: ${listFiles(skipped)}`;
    notices.push({ level: "warning", text });
  }
  if (withheld) {
    const text = `These secrets were not sent, since the parent chat needs approval to read them, and this is another machine: ${listFiles(withheld)}`;
    notices.push({ level: "info", text, forModel: text });
  }
  if (behind) {
    const forModel = `These ignored files look like secrets, and stayed behind: ${listFiles(behind)}`;
    const text = `${forModel}\nTo send one along, sealed, name it in ${includePath}.`;
    notices.push({ level: "info", text, forModel });
  }
  if (unignored) {
    const text = `These look like secrets, and stay in the store unencrypted until this chat is removed: ${listFiles(unignored)}`;
    notices.push({ level: "warning", text });
  }
  return notices;
}

/** For each copy that is made. Empty if it has all the included files. */
export function secretsMissing({ unopened, unplaced }: Placed, report?: SecretsReport): Notice[] {
  const files = unopened ? report?.included : unplaced;
  if (!files?.paths.length) return [];
  const why = unopened
    ? "the chat was imported, or they were sealed with another secret (`farhand sync` sends them again)"
    : "something else is in their place";
  const text = `These files that ${includePath} names did not come along, since ${why}: ${listFiles(files)}`;
  return [{ level: "warning", text, forModel: text }];
}
