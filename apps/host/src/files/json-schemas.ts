import { builtinAgentSchema, trustProfileSchema } from "@farhand/core/definition";
import { z } from "zod";

const files = {
  agent: { title: "Farhand agent", schema: builtinAgentSchema },
  trust: { title: "Farhand trust profile", schema: trustProfileSchema },
};
export type SchemaName = keyof typeof files;

const inAnyCase = (word: string) =>
  word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** In draft 7, which every editor knows. */
export function jsonSchemaOf(name: SchemaName): object {
  const { title, schema } = files[name];
  const converted = z.toJSONSchema(schema, {
    target: "draft-07",
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (!(zodSchema instanceof z.ZodPipe && zodSchema.out instanceof z.ZodEnum)) return;
      // The list is for an editor to offer, and the pattern is what the parser takes.
      const words = zodSchema.out.options.map(String);
      jsonSchema.anyOf = [
        { enum: words },
        { pattern: `^\\s*(${words.map(inAnyCase).join("|")})\\s*$` },
      ];
    },
  });
  return { $schema: converted.$schema, title, ...converted };
}
