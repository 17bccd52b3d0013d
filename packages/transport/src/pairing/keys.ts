import { createHmac, randomBytes } from "node:crypto";
import { z } from "zod";

export const codeKeyBytes = 16;
const lastingKeyBytes = 32;

/** Keys are held, stored and sent as base64url. */
export const keySchema = z.base64url().min(22).max(43);
export const fingerprintSchema = z.base64url().length(22);

export const createCodeKey = (): string => randomBytes(codeKeyBytes).toString("base64url");
export const createLastingKey = (): string => randomBytes(lastingKeyBytes).toString("base64url");

/** Names a key in the clear. It proves nothing and gives nothing away. */
export function fingerprint(key: string): string {
  return derive(key, "farhand fingerprint").subarray(0, 16).toString("base64url");
}

export function preSharedKey(key: string): Buffer {
  return derive(key, "farhand tls");
}

function derive(key: string, purpose: string): Buffer {
  return createHmac("sha256", Buffer.from(key, "base64url")).update(purpose).digest();
}
