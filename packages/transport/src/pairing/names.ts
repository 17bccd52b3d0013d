import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { parseOrThrow } from "@farhand/core/support";
import { z } from "zod";
import { bounds } from "../bounds.ts";

export const nameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    "Use up to 64 letters, digits, '.', '_' and '-', and start with a letter or a digit.",
  );

export function parseWorkerName(name: string): string {
  return parseOrThrow(nameSchema, name, "The worker's name");
}

/** Addresses show in logs and errors, so they may hold no credentials. */
export const addressSchema = z
  .string()
  .max(512)
  .refine((text) => {
    const url = /^wss?:\/\/[^\s#]+$/.test(text) && URL.parse(text);
    return url && !url.username && !url.password;
  }, "Write it as ws://HOST:PORT or wss://HOST:PORT, with no user or password.");

export const hubsSchema = z.array(addressSchema).min(1).max(bounds.hubs);

/** The host's name and a random ending, so that a machine that lost its disk can join again. */
export function newMemberName(): string {
  const [host = ""] = /[A-Za-z0-9][\w-]{0,56}/.exec(hostname()) ?? [];
  return `${host || "worker"}-${randomBytes(3).toString("hex")}`;
}
