import { generateKeyPairSync, sign } from "node:crypto";
import { connect, createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { createLastingKey } from "../pairing/keys.ts";
import { MemoryStream } from "../channels/memory-stream.ts";
import { secureAsClient, secureAsServer } from "./tls.ts";

const key = createLastingKey();

function streams() {
  const pair = MemoryStream.pair();
  onTestFinished(() => void pair[0].destroy());
  return pair;
}

/** The least self-signed certificate that OpenSSL takes, so that no private key is checked in. */
function certificate() {
  const der = (tag: number, ...parts: Uint8Array[]) => {
    const body = Buffer.concat(parts);
    return Buffer.from([tag, ...(body.length > 127 ? [0x81] : []), body.length, ...body]);
  };
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const ed25519 = der(0x30, der(0x06, Buffer.from([43, 101, 112])));
  const commonName = [der(0x06, Buffer.from([85, 4, 3])), der(0x0c, Buffer.from("x"))];
  const name = der(0x30, der(0x31, der(0x30, ...commonName)));
  const times = ["200101000000Z", "491231000000Z"].map((time) => der(0x17, Buffer.from(time)));
  const spki = publicKey.export({ type: "spki", format: "der" });
  const body = der(0x30, der(0x02, Buffer.of(1)), ed25519, name, der(0x30, ...times), name, spki);
  const signed = der(0x30, body, ed25519, der(0x03, Buffer.of(0), sign(null, body, privateKey)));
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
    cert: `-----BEGIN CERTIFICATE-----\n${signed.toString("base64")}\n-----END CERTIFICATE-----`,
  };
}

test("the same key gives TLS 1.3", async () => {
  const [near, far] = streams();
  const sockets = await Promise.all([secureAsClient(near, key), secureAsServer(far, key)]);
  expect(sockets.map((socket) => socket.getProtocol())).toEqual(["TLSv1.3", "TLSv1.3"]);
});

test("different keys fail at both ends", async () => {
  const [near, far] = streams();
  const both = [secureAsClient(near, key), secureAsServer(far, createLastingKey())];
  const statuses = (await Promise.allSettled(both)).map(({ status }) => status);
  expect(statuses).toEqual(["rejected", "rejected"]);
});

test("a server with a certificate and no key is refused", async () => {
  const [near, far] = streams();
  createServer({ ...certificate(), ALPNProtocols: ["h2"] }).emit("connection", far);
  await expect(secureAsClient(near, key)).rejects.toMatchObject({ code: "unauthorized" });
});

test("a client with a certificate and no key is refused", async () => {
  const [near, far] = streams();
  connect({ ...certificate(), socket: near, rejectUnauthorized: false }).on("error", () => {});
  await expect(secureAsServer(far, key)).rejects.toMatchObject({ code: "link_down" });
});
