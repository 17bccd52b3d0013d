import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { limits, systemClock } from "@farhand/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { arrange, ask, directions, echo, readAll } from "../../test/fixtures.ts";
import { recordingLogger, timings } from "../../test/fixtures.ts";
import { bounds } from "../bounds.ts";
import { type Channel, createMemoryPair, type Services } from "../index.ts";

const noise = randomBytes(256 * 1024);

describe.each([...directions, "in memory"] as const)("when %s", (way) => {
  /** `held()` gives the worker's end of the next channel opened to "hold". */
  async function connect(extra: Services = {}) {
    const logger = recordingLogger();
    const next = Promise.withResolvers<Channel>();
    const hold = async (channel: Channel) => {
      next.resolve(channel);
      await new Promise(() => {});
    };
    const services = { echo, hold, ...extra };
    let peer;
    if (way === "in memory") {
      const pair = createMemoryPair(services, { logger, timings });
      onTestFinished(() => pair.close());
      peer = pair.peer;
    } else {
      const arranged = await arrange(way);
      await arranged.start({ join: await arranged.pair(), services, logger });
      peer = arranged.peer;
    }
    return { peer, link: await peer.connected(), logger, held: () => next.promise };
  }

  test("messages of every size arrive whole and in order", async () => {
    const { link, held } = await connect();
    const sizes = [0, 1, 31, 32, 5000, 65_531, 65_536, 0, 3_000_000];
    const sent = sizes.flatMap((size) => [randomBytes(size), Buffer.alloc(size, "farhand ")]);
    const channel = link.open("hold");
    for (const message of sent) void channel.send(message);
    channel.close();
    const received = await Array.fromAsync(await held());
    expect(received.map((message, i) => sent[i]?.equals(message))).toEqual(sent.map(() => true));
    expect(await readAll(channel)).toEqual([]);
  });

  test("a message is copied, so the sender may reuse its buffer", async () => {
    const { link, held } = await connect();
    const channel = link.open("hold");
    const buffer = Buffer.from("first");
    void channel.send(buffer);
    void channel.send(buffer.fill("x"));
    channel.close();
    expect(await readAll(await held())).toEqual(["first", "xxxxx"]);
  });

  test("a handler's last words are delivered, and its rejection harms nothing", async () => {
    const { link, logger } = await connect({
      async faulty(channel) {
        void channel.send(Buffer.from("last words"));
        throw new Error("boom");
      },
    });
    expect(await readAll(link.open("faulty"))).toEqual(["last words"]);
    expect(logger.lines.join()).toContain("boom");
    expect(await ask(link.open("echo"), "alive")).toBe("alive");
  });

  test("leaving the loop closes the channel at both ends", async () => {
    const { link, held } = await connect();
    const answer = ask(link.open("hold"), "question");
    const far = await held();
    await far.send(Buffer.from("answer"));
    expect(await answer).toBe("answer");
    expect(await readAll(far)).toEqual(["question"]);
    expect(far.closed.aborted).toBe(true);
  });

  test.each(["missing", "constructor", "../control"])("service %j is unsupported", async (name) => {
    const { link } = await connect();
    await expect(ask(link.open(name), "hi")).rejects.toMatchObject({ code: "unsupported" });
  });

  test("an oversize message fails its channel at both ends, and no other", async () => {
    const { link, held } = await connect();
    const channel = link.open("hold");
    await channel.send(new Uint8Array(limits.messageBytes + 1));
    await expect(readAll(channel)).rejects.toMatchObject({ code: "limit_exceeded" });
    await expect(readAll(await held())).rejects.toMatchObject({ code: "limit_exceeded" });
    expect(await ask(link.open("echo"), "alive")).toBe("alive");
  });

  test("a cut throws at both ends, frees a blocked sender, and heals", async () => {
    const { peer, link, held } = await connect();
    const channel = link.open("hold");
    const far = await held();
    const blocked = Promise.all(Array.from({ length: 20 }, () => channel.send(noise)));
    link.close();
    await blocked;
    await channel.send(noise);
    for (const dead of [channel, far, link.open("echo")]) {
      await expect(readAll(dead)).rejects.toMatchObject({ code: "link_down" });
      expect(dead.closed.aborted).toBe(true);
    }
    expect(await ask((await peer.connected()).open("echo"), "again")).toBe("again");
  });

  test("a stalled reader holds back its own sender, and nobody else", async () => {
    const { link, held } = await connect();
    const channel = link.open("hold");
    let sent = 0;
    const sending = (async () => {
      for (; sent < 40; sent++) await channel.send(noise);
      channel.close();
    })();
    for (let i = 0; i < 50; i++) expect(await ask(link.open("echo"), `${i}`)).toBe(`${i}`);
    const { inboxBytes, channelWindowBytes, outboxBytes } = bounds;
    const room = inboxBytes + channelWindowBytes + outboxBytes;
    expect(sent).toBeLessThanOrEqual(room / noise.length + 3);
    expect(await Array.fromAsync(await held())).toHaveLength(40);
    await sending;
  });

  test("closing frees the stream of a peer that never reads, and tells it of the loss", async () => {
    const { link, held } = await connect();
    const channel = link.open("hold");
    for (let i = 0; i < 20; i++) void channel.send(noise);
    channel.close();
    const far = await held();
    if (!far.closed.aborted) await once(far.closed, "abort");
    await expect(readAll(far)).rejects.toMatchObject({ code: "link_down" });
    expect(link.closed.aborted).toBe(false);
  });

  test("what fitted in the peer's buffers is still there for a late reader", async () => {
    const { link, held } = await connect();
    const channel = link.open("hold");
    for (let i = 0; i < 6; i++) void channel.send(noise);
    channel.close();
    await delay(3 * timings.lingerMs);
    expect(await Array.fromAsync(await held())).toHaveLength(6);
  });

  test("both sides sending more than the link's window do not deadlock", async () => {
    const flood = async (channel: Channel) => {
      for (let i = 0; i < 4; i++) void channel.send(noise);
      const messages = channel[Symbol.asyncIterator]();
      for (let i = 0; i < 4; i++) expect((await messages.next()).done).toBe(false);
    };
    const { link } = await connect({ flood });
    await Promise.all(Array.from({ length: 24 }, () => flood(link.open("flood"))));
  });

  test("2,000 channels are open at once", async () => {
    const { link } = await connect();
    const channels = Array.from({ length: 2000 }, () => link.open("echo"));
    const answers = channels.map(async (channel, i) => {
      void channel.send(Buffer.from(`${i}`));
      return String((await channel[Symbol.asyncIterator]().next()).value);
    });
    expect(await Promise.all(answers)).toEqual(channels.map((_, i) => `${i}`));
    expect(channels.filter((channel) => channel.closed.aborted)).toEqual([]);
  });
});

test("once a link has proved fast, a worker takes a wide window of each channel", async () => {
  const hold = () => new Promise<void>(() => {});
  const clock = { ...systemClock, now: () => 0 };
  await using pair = createMemoryPair({ echo, hold }, { clock });
  const link = await pair.peer.connected();
  await ask(link.open("echo"), randomBytes(1.5 * bounds.wideWindowBytes).toString("base64"));
  const channel = link.open("hold");
  let sent = 0;
  // With the first window, `send` would wait for ever well before this.
  while (sent < bounds.wideWindowBytes) {
    await channel.send(noise);
    sent += noise.length;
  }
  expect(channel.closed.aborted).toBe(false);
});
