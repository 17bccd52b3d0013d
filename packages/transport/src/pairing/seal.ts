import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { FarhandError } from "@farhand/core";

/**
 * Encrypts small texts for a store. `place` says where a text is kept, such as `pairings/box`, and
 * a text opens only for the place that it was sealed for.
 */
export interface Sealer {
  seal(text: string, place: string): string;
  /** Throws `unauthorized` for another secret, another place, or a text that was altered. */
  open(sealed: string, place: string): string;
}

const cipher = "aes-256-gcm";
const [nonceBytes, tagBytes] = [12, 16];
const minimumLength = 32;

/** `secret` is not stretched, so it must be random. With none, texts are kept as they are. */
export function createSealer(secret: string | undefined): Sealer {
  if (secret === undefined) {
    return {
      seal: (text) => `plain:${text}`,
      open: (sealed, place) => unwrap("plain:", sealed, place),
    };
  }
  if (secret.length < minimumLength) {
    throw new FarhandError(
      "invalid_input",
      `The secret must have at least ${minimumLength} random characters. "openssl rand -hex 32" makes one.`,
      { reason: "wrong_secret" },
    );
  }
  const key = Buffer.from(hkdfSync("sha256", secret, "", "farhand seal", 32));
  return {
    seal(text, place) {
      const nonce = randomBytes(nonceBytes);
      const sealing = createCipheriv(cipher, key, nonce).setAAD(Buffer.from(place));
      const parts = [nonce, sealing.update(text), sealing.final(), sealing.getAuthTag()];
      return `sealed:${Buffer.concat(parts).toString("base64url")}`;
    },
    open(sealed, place) {
      const bytes = Buffer.from(unwrap("sealed:", sealed, place), "base64url");
      try {
        const nonce = bytes.subarray(0, nonceBytes);
        const opening = createDecipheriv(cipher, key, nonce, { authTagLength: tagBytes })
          .setAAD(Buffer.from(place))
          .setAuthTag(bytes.subarray(-tagBytes));
        const body = bytes.subarray(nonceBytes, -tagBytes);
        return Buffer.concat([opening.update(body), opening.final()]).toString();
      } catch {
        throw wrongSecret(place);
      }
    },
  };
}

function unwrap(prefix: string, sealed: string, place: string): string {
  if (!sealed.startsWith(prefix)) throw wrongSecret(place);
  return sealed.slice(prefix.length);
}

function wrongSecret(place: string): FarhandError {
  return new FarhandError(
    "unauthorized",
    `This source's secret does not open "${place}" in the store. Give every source of a store the secret that it was first used with: FARHAND_SECRET, or the file "secret" in that source's data directory. If it is lost, run "farhand forget-workers".`,
    { reason: "wrong_secret" },
  );
}
