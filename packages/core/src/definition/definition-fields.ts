import { z } from "zod";

/** One of a few words, in any letter case. */
export const word = <const T extends readonly [string, ...string[]]>(...words: T) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));

export const schemaPointerSchema = z
  .string()
  .optional()
  .describe("Where an editor finds this file's JSON Schema. Farhand ignores it.");

export const toolNameSchema = z
  .string()
  .regex(/^[\w-]{1,64}$/, "expected 1 to 64 letters, digits, '_' or '-'");

export const endpointSchema = z
  .string()
  .trim()
  .regex(
    // A JSON Schema's pattern has no flags.
    /^\s*(\$\{|[Hh][Tt][Tt][Pp][Ss]?:\/\/.)/,
    "expected a URL that starts with http:// or https://",
  )
  .refine(
    (text) => !/^https?:\/\/[^/?#]*@|[?&][\w-]*(key|token|secret|sig|code)=(?!\$\{)/i.test(text),
    "a secret in the URL would be stored with the chat; use apiKey, headers or ${NAME}",
  );
