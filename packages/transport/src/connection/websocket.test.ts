import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startSource, startWorker } from "../../test/fixtures.ts";
import { bounds } from "../bounds.ts";

async function listening(handshakeMs = 600_000) {
  const source = startSource({ timings: { handshakeMs } });
  const { url } = await source.listen({ port: 0 });
  const openSocket = (localAddress?: string) => {
    const port = Number(new URL(url).port);
    const socket = connect({ port, host: "127.0.0.1", localAddress }).resume();
    onTestFinished(() => void socket.destroy());
    return socket;
  };
  return { source, url, openSocket };
}

test("a browser is turned away", async () => {
  const { url } = await listening();
  const socket = new WebSocket(url, { origin: "http://127.0.0.1" });
  await expect(once(socket, "open")).rejects.toThrow(/403/);
});

test("an oversize WebSocket message is refused before it is read", async () => {
  const { url } = await listening();
  const socket = new WebSocket(url);
  await once(socket, "open");
  socket.send(Buffer.alloc(bounds.webSocketMessageBytes + 1));
  expect((await once(socket, "close"))[0]).toBe(1009);
});

test("a caller that says nothing is dropped, before the upgrade or after it", async () => {
  const { url, openSocket } = await listening(200);
  await Promise.all([once(openSocket(), "close"), once(new WebSocket(url), "close")]);
});

test("pending handshakes are bounded, and a linked worker is not one of them", async () => {
  const { source, url, openSocket } = await listening();
  await (await startWorker({ join: await source.pair("box", { url }) })).connected();
  const sockets = Array.from({ length: bounds.pendingHandshakes }, () => openSocket());
  await Promise.all(sockets.map((socket) => once(socket, "connect")));
  await once(openSocket(), "close");
  expect(sockets.filter((socket) => socket.readableEnded)).toHaveLength(0);

  for (const socket of sockets) socket.destroy();
  await (await startWorker({ join: await source.pair("next", { url }) })).connected();
});

// Other systems have only the one loopback address.
test.runIf(process.platform === "linux")("one address cannot keep others waiting", async () => {
  const { source, url, openSocket } = await listening();
  const crowd = Array.from({ length: bounds.pendingHandshakes }, () => openSocket("127.0.0.2"));
  await Promise.all(crowd.map((socket) => once(socket, "connect")));
  await once(openSocket("127.0.0.2"), "close");
  await (await startWorker({ join: await source.pair("box", { url }) })).connected();
  await expect.poll(() => crowd.filter((socket) => socket.destroyed)).toHaveLength(1);
});
