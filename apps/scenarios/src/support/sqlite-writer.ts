// A program: `sqlite-writer PATH CHAT COUNT` adds COUNT numbered commits to a chat. It prints
// "ready", waits for a line, and then prints the number of each commit, or the error that ends it.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { toErrorInfo } from "@farhand/core";
import { SqliteStore } from "@farhand/store-sqlite";
import { numberedCommit } from "./numbered-commits.ts";

const [path = "", chatId = "", count] = process.argv.slice(2);
const print = (value: unknown) => writeSync(1, `${JSON.stringify(value)}\n`);

print("ready");
await once(process.stdin, "data");
try {
  await using store = await SqliteStore.open(path);
  const { lastSeq } = (await store.getChat(chatId)) ?? (await store.createChat(chatId, 0));
  for (let n = lastSeq + 1; n <= lastSeq + Number(count); n++) {
    await store.commit(chatId, numberedCommit(chatId, n));
    print(n);
  }
} catch (error) {
  print(toErrorInfo(error));
}
