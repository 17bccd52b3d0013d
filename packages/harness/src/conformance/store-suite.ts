import { describe } from "vitest";
import { testChats, testLeases } from "./store-chats.ts";
import { testCommits } from "./store-commits.ts";
import { testFiles } from "./store-files.ts";
import { type OpenStore, storeTest, withChat } from "./store-fixture.ts";
import { testAgainstModel } from "./store-model.ts";
import { testRecords, testValues } from "./store-values.ts";
import { testWatching } from "./store-watch.ts";

/**
 * Declares the vitest tests that every `Store` passes. Each test calls `open` for a new, empty
 * store that takes its time from `clock`, and closes it afterwards.
 */
export function describeStore(name: string, open: OpenStore): void {
  const test = storeTest(open);
  describe(`${name} as a Store`, { timeout: 120_000 }, () => {
    describe("chats", () => testChats(test));
    describe("leases", () => testLeases(withChat(test)));
    describe("commits", () => testCommits(withChat(test)));
    describe("watching", () => testWatching(test));
    describe("files", () => testFiles(withChat(test)));
    describe("records", () => testRecords(test));
    describe("values", () => testValues(test));
    describe("beside a plain model", () => testAgainstModel(test));
  });
}
