import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { deflateRawSync, zstdCompressSync } from "node:zlib";
import { limits } from "@farhand/core";
import { whenAborted } from "@farhand/core/support";
import { type Channel, linkLimits, WorkerEndpoint } from "@farhand/transport";
import { crowded, mostObjects, nested, words } from "./inputs.ts";
import type { Rig } from "./rig.ts";
import { attempt, MiB } from "./trial.ts";

type Frame = { kind: string; payload: Uint8Array };

function message(json: string): Buffer {
  const bytes = Buffer.from(`    ${json}`);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}
const read = (bytes: Uint8Array) =>
  JSON.parse(Buffer.from(bytes.subarray(4)).toString()) as {
    type: string;
    command?: { turnId: string };
  };
const batch = (events: string) => message(`{"type":"batch","n":1,"events":${events},"files":[]}`);

/** No release would send these frames, so they are slipped in below the sender's own checks. */
async function frameForger(): Promise<(frame: Frame) => Uint8Array> {
  const module = new URL("compression.js", import.meta.resolve("@farhand/transport"));
  const { Compression } = (await import(module.href)) as {
    Compression: { prototype: { pack: (this: unknown, bytes: Uint8Array) => Frame } };
  };
  const forged = new WeakMap<Uint8Array, Frame>();
  const { pack } = Compression.prototype;
  Compression.prototype.pack = function (bytes) {
    return forged.get(bytes) ?? pack.call(this, bytes);
  };
  return (frame) => {
    const stand = new Uint8Array(1);
    forged.set(stand, frame);
    return stand;
  };
}

/** A paired worker that answers each prompt with whatever bytes it is told to. */
export async function throughLink(rig: Rig): Promise<void> {
  const { client, cluster } = rig;
  const door = rig.door("Link");
  let answer: ((turnId: string) => Uint8Array) | undefined;
  const services = {
    load: (channel: Channel) => whenAborted(channel.closed),
    async chats(channel: Channel) {
      for await (const bytes of channel)
        return channel.send(message(`{"type":"${read(bytes).type}","boot":"b","chats":[]}`));
    },
    async chat(channel: Channel) {
      for await (const bytes of channel) {
        const { command } = read(bytes);
        if (command && answer) await channel.send(answer(command.turnId));
      }
    },
  };
  const keyFile = join(cluster.directory, "faulty.json");
  await using worker = await WorkerEndpoint.start({
    keyFile,
    join: await client.pair("faulty"),
    services,
  });
  await worker.connected();
  const sending = (bytes: Uint8Array | typeof answer) => async () => {
    answer = bytes instanceof Uint8Array ? () => bytes : bytes;
    await rig.run(await rig.newChat("faulty"), { text: "Hello." });
  };
  const ending = (event: string) =>
    sending((turnId) =>
      batch(`[${event},{"type":"turn.ended","turnId":"${turnId}","status":"completed"}]`),
    );
  const unknown = (json: string) => ending(`{"type":"unknown","kind":"k","data":${json}}`);
  const forge = await frameForger();
  const frame = (kind: string, ...parts: Uint8Array[]) =>
    sending(forge({ kind, payload: Buffer.concat(parts) }));
  const zeros = Buffer.alloc(1024 * MiB);
  const text = words(limits.messageBytes - 500);

  await attempt(
    door,
    "a message of 64 MiB",
    "works",
    ending(`{"type":"notice","level":"info","text":"${text}"}`),
  );
  await attempt(
    door,
    "a frame of 256 MiB",
    /A frame claims/,
    frame("plain", zeros.subarray(0, 256 * MiB)),
  );
  await attempt(
    door,
    "DEFLATE that expands to 1 GiB",
    /inflates past/,
    frame("deflated", deflateRawSync(zeros, { level: 1 })),
  );
  const claimed = Buffer.from([4, 0, 0, 0]);
  await attempt(
    door,
    "Zstandard that expands to 1 GiB",
    /inflates past/,
    frame("zstd", claimed, zstdCompressSync(zeros)),
  );
  await attempt(door, "a value nested 200 deep", "works", unknown(nested(limits.jsonDepth)));
  await attempt(door, "a value nested 30 million deep", /nested more/, unknown(nested(3e7)));
  await attempt(
    door,
    "a value of 100,000 values",
    "works",
    unknown(crowded(limits.jsonValues - 1)),
  );
  await attempt(door, "a message of 20 million values", /\d+ values/, sending(batch(crowded(2e7))));
  await attempt(
    door,
    "a message of 125,000 faulty values",
    /not valid/,
    sending(batch(crowded(mostObjects))),
  );

  answer = undefined;
  const running: string[] = [];
  await attempt(door, "4,000 running chats on one worker", "works", async () => {
    while (running.length < 4000) running.push(...(await startChats(rig, 50)));
    for (const id of running)
      if ((await client.getChat(id)).status !== "running") throw new Error("one has ended");
  });
  await startChats(rig, linkLimits.channelsPerLink - running.length);
  await attempt(door, "a chat past 4,096", /at most 4096/, sending(undefined));
}

function startChats({ client, newChat }: Rig, count: number): Promise<string[]> {
  return Promise.all(
    Array.from({ length: count }, async () => {
      const id = await newChat("faulty");
      await client.send(id, { text: "Hello." });
      return id;
    }),
  );
}

/** Callers that have no key. */
export async function throughHandshakes(rig: Rig): Promise<void> {
  const { port } = rig.cluster;
  const door = rig.door("Link");
  async function say(text: string): Promise<string> {
    const socket = new WebSocket(`ws://127.0.0.1:${port}`);
    let heard = "";
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(text);
    socket.onmessage = ({ data }) => {
      heard += Buffer.from(data as ArrayBuffer).toString();
      socket.close();
    };
    await once(socket, "close");
    return heard || "closed";
  }
  const refuse = (text: string) => {
    throw new Error(text);
  };

  await attempt(door, "a preamble of 10 MiB", /^closed$/, () => say(words(10 * MiB)).then(refuse));
  await attempt(
    door,
    "1,000 handshakes with unknown keys",
    /^farhand\/1 {"refused":"unpaired"}\n$/,
    async () => {
      const answers = new Set<string>();
      for (let round = 0; round < 20; round++) {
        const hello = (n: number) => ({
          name: `w${round}-${n}`,
          key: randomBytes(16).toString("base64url"),
        });
        const calls = Array.from({ length: 50 }, (_, n) =>
          say(`farhand/1 ${JSON.stringify(hello(n))}\n`),
        );
        for (const answer of await Promise.all(calls)) answers.add(answer);
      }
      refuse([...answers].join());
    },
  );
  await attempt(door, "900 silent connections", /^256 were kept$/, async () => {
    const sockets = [];
    for (let count = 0; count < 900; count++) {
      const socket = connect(port, "127.0.0.1")
        .on("error", () => {})
        .resume();
      sockets.push(socket);
      await once(socket, count < linkLimits.pendingHandshakes ? "connect" : "close");
    }
    const kept = sockets.filter(({ closed }) => !closed);
    for (const socket of kept) socket.destroy();
    refuse(`${kept.length} were kept`);
  });
}
