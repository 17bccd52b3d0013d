import { setImmediate } from "node:timers/promises";
import { FarhandError } from "@farhand/core";
import { createMemoryPair } from "@farhand/transport";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { connect, prompt, requestFor } from "../../test/fixture.ts";
import { ChatClientOverTransport } from "../chat-client-over-transport.ts";
import { encode, services } from "../wire.ts";

const notice = (text) => ({ type: "notice", level: "info", text });
const write = (path) => ({
  op: "write",
  path,
  offset: 0,
  data: Buffer.from(path),
  size: path.length,
});

/** A turn that writes a file and asks for two tool calls, one after the other. */
async function twoCalls({ id, turnId, callId }, { output }) {
  for (const step of ["a", "b"]) {
    output.push(notice(`${id} ${step}`));
    await output.pushFiles([write(step)]);
    await setImmediate();
  }
  if (callId === "second") output.push({ type: "turn.ended", turnId, status: "completed" });
  else output.push({ type: "tool.requested", callId: callId ? "second" : "first" });
}

test("through cuts and restarts, each command is applied once and each batch arrives once", async () => {
  const fault = fc.record({
    kind: fc.constantFrom("none", "cut", "close", "crash"),
    when: fc.constantFrom("before the commit", "before the ack", "after the commands"),
    /** Turns of the event loop, in which part of what is in flight arrives. */
    delay: fc.nat(6),
  });
  const faults = fc.array(fault, { minLength: 5, maxLength: 30, size: "max" });
  const turns = ["one", "two", "three"];

  const property = fc.asyncProperty(faults, async (plan) => {
    await using worker = await connect(twoCalls, { outbox: { memoryBytes: 200 } });
    const committed = [];
    const sent = [prompt(turns[0])];
    let epoch = 0;
    let source;
    const start = () => {
      source = worker.open({ epoch: ++epoch, n: committed.length });
      const { turnId } = sent.at(-1);
      for (const command of sent) if (command.turnId === turnId) source.session.send(command);
    };
    const commandAfter = ({ type, callId }) => {
      const { turnId } = sent.at(-1);
      const result = { status: "succeeded", output: "" };
      if (type === "turn.ended")
        return turns
          .slice(turns.indexOf(turnId) + 1)
          .slice(0, 1)
          .map(prompt);
      if (type !== "tool.requested") return [];
      return [{ type: "tool.result", id: `${turnId}/${callId}`, turnId, callId, result }];
    };
    const ends = () => committed.flatMap(({ events }) => events).filter((event) => event.turnId);

    start();
    for (let step = 0; ends().length < turns.length; step++) {
      const batch = await source.next();
      const { kind = "none", when, delay } = plan[step] ?? {};
      /** Whether the source died at this point. */
      const dies = async (point) => {
        if (kind === "none" || when !== point) return false;
        for (let turn = 0; turn < delay; turn++) await setImmediate();
        if (kind !== "close") worker.pair.cut();
        if (kind === "cut") return false;
        await source.session.close();
        start();
        return true;
      };
      if (await dies("before the commit")) continue;
      const commands = batch.events.flatMap(commandAfter);
      committed.push(batch);
      sent.push(...commands);
      if (await dies("before the ack")) continue;
      source.session.ack(batch.cursor);
      for (const command of commands) source.session.send(command);
      await dies("after the commands");
    }

    expect(worker.sessions).toHaveLength(1);
    expect(worker.sessions[0].commands).toEqual(sent);
    const plain = (batches) =>
      batches.map(({ files, ...rest }) => [rest, files.map(({ data }) => [...data])]);
    expect(plain(committed)).toEqual(plain(worker.sessions[0].yielded));
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a cut is reported as a wait, which takes no number", async () => {
  await using worker = await connect();
  const { batches, run } = worker.open();
  const { cursor } = await run("one");
  worker.pair.cut();
  expect([(await batches.next()).value, (await batches.next()).value]).toMatchObject([
    { events: [{ type: "turn.waiting", reason: "worker" }], cursor },
    { events: [{ type: "turn.resumed" }], cursor },
  ]);
  expect(await run("two")).toMatchObject({ cursor: { n: 2 } });
});

describe("stored files", () => {
  const stored = Array.from({ length: 20 }, (_, index) => write(`file-${index}`));

  /** Runs a turn that reads the stored files, and returns what it found. */
  async function load(readFiles, cutAfter = []) {
    const found = [];
    await using worker = await connect(async ({ turnId }, { request, output }) => {
      try {
        for await (const { data } of request.readFiles(new AbortController().signal)) {
          found.push(Buffer.from(data).toString());
          if (cutAfter.includes(found.length)) worker.pair.cut();
        }
      } catch (error) {
        found.push(error.code);
      }
      output.push({ type: "turn.ended", turnId, status: "completed" });
    });
    await worker.open({}, { readFiles }).run("one");
    return found;
  }

  test("a transfer goes on after each cut, with no piece lost or repeated", async () => {
    let reads = 0;
    async function* slowly() {
      reads++;
      for (const change of stored) yield await setImmediate(change);
    }
    expect(await load(slowly, [1, 10, 20])).toEqual(stored.map(({ path }) => path));
    expect(reads).toBeGreaterThan(2);
  });

  test("a store that fails is an error on the worker, and not a short list", async () => {
    async function* failing() {
      yield stored[0];
      throw new FarhandError("store_unavailable", "The store is away.");
    }
    expect(await load(failing)).toEqual(["file-0", "store_unavailable"]);
  });
});

describe("a worker that breaks the protocol", () => {
  const answering = (service, bytes) =>
    createMemoryPair({
      async [service](channel) {
        for await (const _ of channel) await channel.send(bytes);
      },
    });
  const batch = (n, events = []) => encode({ type: "batch", n, events, files: [] });

  test.for([
    ["garbage", Buffer.from("no"), "no readable header"],
    ["an invalid event", batch(1, [{ type: "notice" }]), "events[0].level"],
    ["a batch out of order", batch(2), "batch 2 in place of 1"],
  ])("%s ends the session with a clear error, and leaves the link up", async ([, bytes, text]) => {
    await using pair = answering(services.chat, bytes);
    const link = await pair.peer.connected();
    await using session = new ChatClientOverTransport(pair.peer).open(requestFor("boot"));
    await expect(Array.fromAsync(session)).rejects.toMatchObject({
      code: "protocol",
      message: expect.stringContaining(text),
    });
    expect(link.closed.aborted).toBe(false);
  });
});
