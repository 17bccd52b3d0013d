import { createMemoryPair } from "@farhand/transport";
import { expect, test } from "vitest";
import { connect } from "../../test/fixture.ts";
import { ChatClientOverTransport } from "../chat-client-over-transport.ts";
import { decode, encode, failureSchema } from "../wire.ts";

const id = "0".repeat(40);

test("a source of the first release that moves files is told to upgrade itself", async () => {
  await using worker = await connect();
  await using channel = worker.pair.peer.link.open("workdirs");
  const request = { key: "chat", id, into: [null], over: [], overClone: true, otherwise: "own" };
  await channel.send(encode({ type: "restore", request }));
  const { value } = await channel[Symbol.asyncIterator]().next();
  expect(decode(failureSchema, value).error.message).toMatch(
    /source is of an earlier release.*Upgrade Farhand on the source\.$/,
  );
});

test("a move or a project for a worker of the first release says to upgrade that worker", async () => {
  // As that release answers a request that it does not know.
  const message =
    "A message on the chat channel is not valid: type: Invalid discriminator value. If the source is of a later release, upgrade Farhand on the worker.";
  await using pair = createMemoryPair({
    workdirs: (channel) =>
      channel.send(encode({ type: "error", error: { code: "protocol", message } })),
  });
  const client = new ChatClientOverTransport(pair.peer);
  await pair.peer.connected();
  const request = { key: "chat", id, into: [null], over: [], named: false, otherwise: "own" };
  await expect(client.workdirs.restore(request, () => ReadableStream.from([]))).rejects.toThrow(
    /is of an earlier release, which cannot take in.*Upgrade Farhand on it\.$/,
  );
  await expect(client.copies.has("chat")).rejects.toThrow(
    /is of an earlier release, which cannot keep copies of projects\. Upgrade Farhand on it\.$/,
  );
});
