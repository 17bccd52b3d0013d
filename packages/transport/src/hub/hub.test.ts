import { createPublicKey, generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { whenAborted } from "@farhand/core/support";
import { expect, onTestFinished, test } from "vitest";
import { arrange, ask, freePort, newKeyFile, recordingLogger } from "../../test/fixtures.ts";
import { startHub, startSource, startWorker, timings, token } from "../../test/fixtures.ts";
import { createContext } from "../context.ts";
import { createRegistration, type Registration, ticketMaker } from "./hub-credentials.ts";
import { callSchema, challengeSchema, outcomeSchema, purposes } from "./hub-protocol.ts";
import { type Hub, parseJoinCode, probeSource } from "../index.ts";
import { readPreamble, writePreamble } from "../connection/preamble.ts";
import { dial } from "../connection/websocket.ts";

const portOf = ({ url }: Hub) => Number(new URL(url).port);
const newKey = () => generateKeyPairSync("ed25519").privateKey;

async function connect(url: string, purpose?: string) {
  const stream = await dial(url, createContext({}), new AbortController().signal, purpose);
  onTestFinished(() => void stream.destroy());
  return stream;
}

/** Returns the hub's reason for refusing, if it does. */
async function register(url: string, answer: (challenge: string) => Registration) {
  const stream = await connect(url, purposes.register());
  writePreamble(stream, answer((await readPreamble(stream, challengeSchema, "hub")).challenge));
  return (await readPreamble(stream, outcomeSchema, "hub")).refused;
}

/** A store of its own, with a source "s" and a worker "box" that answers with `mark`. */
async function fleetAt(urls: string[], mark = "") {
  const arranged = await arrange("the worker dials", { id: "s", hub: { urls, token } });
  const [join, keyFile] = [await arranged.pair(), newKeyFile()];
  const services = { who: (channel) => channel.send(Buffer.from(mark)) };
  const worker = await arranged.start({ join, keyFile, services });
  const who = async () => ask((await arranged.peer.connected()).open("who"), "?");
  await worker.connected();
  return { ...arranged, worker, keyFile, who, ticket: parseJoinCode(join).ticket ?? "" };
}

test("fleets that use the same names do not cross, also after the hub restarts", async () => {
  const hub = await startHub();
  const marks = Array.from({ length: 12 }, (_, n) => `fleet ${n}`);
  const fleets = await Promise.all(marks.map((mark) => fleetAt([hub.url], mark)));
  const answers = () => Promise.all(fleets.map(({ who }) => who()));
  expect(await answers()).toEqual(marks);
  await hub.close();
  await startHub({ listen: { port: portOf(hub) } });
  await expect.poll(answers).toEqual(marks);
  const codes = fleets.flatMap(({ worker }) => worker.errors().map(({ code }) => code));
  expect(new Set(codes)).toEqual(new Set(["link_down"]));
});

test("a holder of the token cannot register under another's key, nor replay its answer", async () => {
  const { url } = await startHub();
  const [owner, other] = [newKey(), newKey()];
  const withOwnersName = (challenge: string) => {
    // The token's proof is right for the owner's name. Only the signature is not the owner's.
    const { signature } = createRegistration(token, other, "s", challenge);
    return { ...createRegistration(token, owner, "s", challenge), signature };
  };
  expect(await register(url, withOwnersName)).toBe("not_admitted");

  let said: Registration;
  expect(await register(url, (c) => (said = createRegistration(token, owner, "s", c)))).toBe(
    undefined,
  );
  expect(said.publicKey).toBe(createPublicKey(owner).export({ format: "jwk" }).x);
  expect(JSON.stringify(said)).not.toContain(token);
  expect(await register(url, () => said)).toBe("not_admitted");
});

test("a worker's ticket admits calls to its own fleet, and nothing else", async () => {
  const { url } = await startHub();
  const [ours, theirs] = [await fleetAt([url]), await fleetAt([url])];
  const [, ...rest] = ours.ticket.split(".");
  const crossed = [theirs.ticket.split(".")[0], ...rest].join(".");
  for (const purpose of [undefined, purposes.call(""), purposes.call(crossed), `Bearer ${token}`]) {
    await expect(connect(url, purpose)).rejects.toMatchObject({ code: "unauthorized" });
  }
  await expect(connect(url, purposes.answer(ours.ticket))).rejects.toThrow(
    /no longer has the call/,
  );
  expect(await register(url, (c) => createRegistration(ours.ticket, newKey(), "s", c))).toBe(
    "not_admitted",
  );
  await expect(connect(url, purposes.call(ours.ticket, "x"))).rejects.toThrow(/not connected/);
});

test("a hub needs a token, and a source with the wrong one is told", async () => {
  await expect(startHub({ tokens: [] })).rejects.toThrow(/at least 32/);
  const { url } = await startHub();
  const source = startSource({ hub: { urls: [url], token: "w".repeat(32) } });
  await expect(source.register()).rejects.toThrow(/FARHAND_HUB_TOKEN/);
});

test("a worker fails over between hubs, and a source starts while they are down", async () => {
  const ports = [await freePort(), await freePort()];
  const urls = ports.map((port) => `ws://127.0.0.1:${port}/behind/a/prefix`);
  expect(await startSource({ hub: { urls, token } }).register()).toMatchObject({
    code: "link_down",
  });
  const second = await startHub({ listen: { port: ports[1] } });
  const { who } = await fleetAt(urls, "here");
  await startHub({ listen: { port: ports[0] } });
  await second.close();
  await expect.poll(who).toBe("here");
});

test("once a hub is replaced, neither side names the old one", async () => {
  const [old, next] = [await startHub(), await startHub()];
  const { records, source, keyFile } = await fleetAt([old.url]);
  await source.close();
  const renewed = startSource({ records, id: "s", hub: { urls: [next.url, old.url], token } });
  await renewed.register();
  await expect.poll(() => readFileSync(keyFile, "utf8")).toContain(`"${next.url}"`);
  await Promise.all([renewed.close(), old.close()]);
  const last = startSource({ records, id: "s", hub: { urls: [next.url], token } });
  await last.register();
  await expect.poll(() => last.peers()).toMatchObject([{ online: true, hubs: [next.url] }]);
  const works = { state: "ok", url: next.url };
  await expect.poll(() => probeSource(keyFile)).toMatchObject([works, works]);
});

test("a token is replaced with no worker joining again", async () => {
  const next = "n".repeat(32);
  const hub = await startHub({ tokens: [token, next] });
  const { records, source, worker, keyFile } = await fleetAt([hub.url]);
  await source.close();
  const renewed = startSource({ records, hub: { urls: [hub.url], token: next } });
  await renewed.register();
  await ask((await renewed.peer("box").connected()).open("who"), "?");
  await worker.close();
  await hub.close();
  await startHub({ tokens: [next], listen: { port: portOf(hub) } });
  await (await startWorker({ keyFile })).connected();
});

test("one ticket cannot crowd out the rest, and proved links do not count against it", async () => {
  const logger = recordingLogger();
  const patient = { ...timings, handshakeMs: 600_000 };
  const limits = { callsPerTicket: 2, linksPerSource: 7 };
  const { url } = await startHub({ limits, logger, timings: patient });
  const { source, ticket } = await fleetAt([url]);
  const call = () => connect(url, purposes.call(ticket));
  await call();
  await expect.poll(() => call().then(Boolean, () => false)).toBe(true);
  await expect(call()).rejects.toThrow(/limits/);
  expect(logger.lines.join()).toContain("callsPerTicket");

  const join = await source.pair("ci", { pool: true });
  await Promise.all([1, 2, 3, 4].map(async () => (await startWorker({ join })).connected()));
  const { errors } = await startWorker({ join });
  await expect.poll(() => errors().join()).toContain("limits");
});

test("sources are limited, and one that registers again takes its own place", async () => {
  const { url } = await startHub({ limits: { sources: 2, sourcesPerFleet: 1 } });
  const as = (key, name) => register(url, (c) => createRegistration(token, key, name, c));
  const key = newKey();
  expect([await as(key, "a"), await as(key, "a"), await as(key, "b")]).toEqual([
    undefined,
    undefined,
    "over_limit",
  ]);
  expect([await as(newKey(), "a"), await as(newKey(), "a")]).toEqual([undefined, "over_limit"]);
});

test("a caller that proves nothing is dropped", async () => {
  const { url } = await startHub({ timings: { ...timings, handshakeMs: 500 } });
  const { ticket } = await fleetAt([url]);
  const callers = [
    await connect(url, purposes.register()),
    await connect(url, purposes.call(ticket)),
  ];
  await Promise.all(callers.map((stream) => whenAborted(stream.resume().lost)));
  const noisy = await connect(url, purposes.register());
  noisy.write(randomBytes(4000));
  await whenAborted(noisy.resume().lost);
  expect((await fetch(`${url.replace("ws", "http")}/prefix/healthz`)).status).toBe(200);
});

test("a call is answered once, and one that the source missed ends at once", async () => {
  const { url } = await startHub({ timings: { handshakeMs: 600_000 } });
  const key = newKey();
  const source = await connect(url, purposes.register());
  const { challenge } = await readPreamble(source, challengeSchema, "hub");
  writePreamble(source, createRegistration(token, key, "s", challenge));
  await readPreamble(source, outcomeSchema, "hub");
  const ring = async () => {
    const worker = await connect(url, purposes.call(ticketMaker(token, key)("p".repeat(22))));
    return { worker: worker.resume(), ...(await readPreamble(source, callSchema, "hub")) };
  };

  const answered = await ring();
  await connect(url, purposes.answer(answered.call));
  await expect(connect(url, purposes.answer(answered.call))).rejects.toThrow(/no longer has/);
  const { worker, call } = await ring();
  writePreamble(source, { call, missed: true });
  await whenAborted(worker.lost);
  expect(answered.worker.destroyed).toBe(false);
});
