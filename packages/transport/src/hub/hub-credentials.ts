import { createHash, createHmac, createPublicKey, type KeyObject } from "node:crypto";
import { sign, timingSafeEqual, verify } from "node:crypto";
import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { nameSchema } from "../pairing/names.ts";

// A hub stores nothing, so all that it checks follows from its tokens and from what it is shown.
// A fleet (the sources of one store) is named by the hash of its public key: nobody else can use
// that name, whoever comes first. A worker holds a ticket, from which the token cannot be had.

const minimumLength = 32;

export function checkToken(token: string): void {
  if (token.length >= minimumLength) return;
  throw new FarhandError(
    "invalid_input",
    `A hub's token must have at least ${minimumLength} random characters. "openssl rand -hex 32" makes one.`,
  );
}

/** The fleet, the pairing, and the proof that a holder of the token put them together. */
export const ticketSchema = z.string().regex(/^([\w-]{22}\.){2}[\w-]{22}$/);

export function ticketMaker(token: string, fleetKey: KeyObject): (pairingId: string) => string {
  const fleet = fleetName(publicKeyOf(fleetKey));
  return (pairingId) => `${fleet}.${pairingId}.${mac(token, `ticket ${fleet}.${pairingId}`)}`;
}

export function readTicket(tokens: readonly string[], ticket: string) {
  const [fleet = "", pairingId = "", proof = ""] = ticket.split(".");
  const valid = isProvedByAny(tokens, `ticket ${fleet}.${pairingId}`, proof);
  return valid ? { fleet, pairingId } : undefined;
}

export const registrationSchema = z.object({
  source: nameSchema,
  publicKey: z.base64url().length(43),
  signature: z.base64url(),
  proof: z.base64url(),
});
export type Registration = z.infer<typeof registrationSchema>;

/** Answers a hub's challenge. Neither the token nor the key is sent, and it cannot be replayed. */
export function createRegistration(
  token: string,
  fleetKey: KeyObject,
  source: string,
  challenge: string,
): Registration {
  const publicKey = publicKeyOf(fleetKey);
  const claim = claimOf({ source, publicKey }, challenge);
  const signature = sign(null, Buffer.from(claim), fleetKey).toString("base64url");
  return { source, publicKey, signature, proof: mac(token, claim) };
}

/** Returns the name of the fleet that the registration is good for. */
export function readRegistration(
  tokens: readonly string[],
  registration: Registration,
  challenge: string,
): string | undefined {
  const { publicKey, signature, proof } = registration;
  const claim = claimOf(registration, challenge);
  if (!isProvedByAny(tokens, claim, proof)) return undefined;
  const key = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x: publicKey }, format: "jwk" });
  const signed = verify(null, Buffer.from(claim), key, Buffer.from(signature, "base64url"));
  return signed ? fleetName(publicKey) : undefined;
}

function claimOf(who: Pick<Registration, "source" | "publicKey">, challenge: string): string {
  return `register ${who.publicKey} ${who.source} ${challenge}`;
}

function publicKeyOf(privateKey: KeyObject): string {
  return createPublicKey(privateKey).export({ format: "jwk" }).x ?? "";
}

function fleetName(publicKey: string): string {
  return createHash("sha256").update(publicKey).digest().toString("base64url", 0, 16);
}

function mac(token: string, text: string): string {
  return createHmac("sha256", token)
    .update(`farhand ${text}`)
    .digest()
    .toString("base64url", 0, 16);
}

function isProvedByAny(tokens: readonly string[], text: string, proof: string): boolean {
  const given = Buffer.from(proof);
  return tokens.some((token) => {
    const expected = Buffer.from(mac(token, text));
    return given.length === expected.length && timingSafeEqual(given, expected);
  });
}
