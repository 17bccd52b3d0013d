import { expect, test } from "vitest";
import { FarhandClient } from "./farhand-client.ts";

const answer = { id: "x", counted: true };

test.for([
  ["getChat", ["a/b"], "GET /chats/a%2Fb", undefined, answer],
  ["chatPage", [{ search: "a b", cursor: undefined }], "GET /chats?search=a+b", undefined, answer],
  ["abort", ["c", "t"], "POST /chats/c/abort?turn=t", undefined, undefined],
  ["reply", ["c", "q", "Yes."], "POST /chats/c/questions/q", '{"text":"Yes."}', true],
  ["startLogin", [undefined], "POST /login", "{}", answer],
  ["importChat", ["lines", { trusted: true }], "POST /imports?trusted=true", "lines", "x"],
] as const)(
  "%s sends its arguments where its operation says",
  async ([name, args, line, body, result]) => {
    const { signal } = new AbortController();
    const sent = [];
    const fetch = async (url, init) => {
      sent.push([`${init.method} ${url.split("/v1")[1]}`, init.body, init.signal === signal]);
      return Response.json(answer);
    };
    const client = new FarhandClient({ url: "http://localhost", token: "t", fetch });
    expect(await client[name](...args, signal)).toEqual(result);
    expect(sent).toEqual([[line, body, true]]);
  },
);
