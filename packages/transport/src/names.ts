import { z } from "zod";

export const nameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    "Use up to 64 letters, digits, '.', '_' and '-', and start with a letter or a digit.",
  );

/** Addresses show in logs and errors, so they may hold no credentials. */
export const addressSchema = z
  .string()
  .max(512)
  .refine((text) => {
    const url = /^wss?:\/\/[^\s#]+$/.test(text) && URL.parse(text);
    return url && !url.username && !url.password;
  }, "Write it as ws://HOST:PORT or wss://HOST:PORT, with no user or password.");
