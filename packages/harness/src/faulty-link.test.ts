import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { startFaultyLink } from "./faulty-link.ts";

/** A link to an echo server. */
async function arrange() {
  const accepted: Socket[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    accepted.push(socket);
    socket.on("error", () => {}).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const target = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const link = await startFaultyLink({ target });
  onTestFinished(async () => {
    await link.close();
    server.close();
  });
  const open = () => connect(Number(new URL(link.url).port), "127.0.0.1").on("error", () => {});
  return { link, open, accepted };
}

const closed = (socket: Socket) => new Promise((resolve) => socket.resume().on("close", resolve));

test("bytes keep their order while the faults change, and are counted", async () => {
  const { link, open } = await arrange();
  const sent = randomBytes(500_000);
  const socket = open();
  link.delay(40);
  link.throttle(2_000_000);
  socket.write(sent.subarray(0, 400_000));
  await once(socket, "readable");
  link.heal();
  socket.end(sent.subarray(400_000));
  expect(sent.equals(await buffer(socket))).toBe(true);
  expect(link.bytes).toEqual({ up: sent.length, down: sent.length });
});

test.each([
  ["delay", 100],
  ["throttle", 100_000],
] as const)("%s holds bytes back", async (fault, amount) => {
  const { link, open } = await arrange();
  link[fault](amount);
  const start = performance.now();
  await buffer(open().end(Buffer.alloc(11_000)));
  expect(performance.now() - start).toBeGreaterThanOrEqual(100);
});

test("down cuts and refuses until up", async () => {
  const { link, open, accepted } = await arrange();
  const socket = open();
  socket.write("hi");
  await once(socket, "data");
  link.down();
  await Promise.all([closed(socket), closed(open())]);
  expect(accepted).toHaveLength(1);
  link.up();
  expect(String(await buffer(open().end("back")))).toBe("back");
});

test("a black hole passes neither bytes nor a hang-up, and pushes back, until healed", async () => {
  const { link, open, accepted } = await arrange();
  link.blackHole();
  const bulk = Buffer.alloc(48 * 1024 * 1024);
  const [short, long] = [open().end("held"), open().end(bulk)];
  // A sound link, which starts later, takes the same bytes there and back meanwhile.
  await closed((await arrange()).open().end(bulk));
  expect(link.bytes).toEqual({ up: 0, down: 0 });
  expect(accepted.filter((socket) => socket.readableEnded)).toEqual([]);
  expect(long.writableFinished).toBe(false);
  long.destroy();
  link.heal();
  expect(String(await buffer(short))).toBe("held");
});

test("a cut from a tap loses the chunk that it saw", async () => {
  const { link, open } = await arrange();
  link.tap((_, direction) => direction === "down" && link.cut());
  await closed(open().end("lost"));
  expect(link.bytes).toEqual({ up: 4, down: 0 });
});
