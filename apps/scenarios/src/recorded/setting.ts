import type { Json, Question, ToolOutcome } from "@farhand/core";
import type { ToolResultObject } from "@github/copilot-sdk";
import type { z } from "zod";
import type { Recording } from "./recording.ts";

/** Resolves once the named tool's handler has started in this run. */
export type Started = (tool: string) => Promise<void>;

/** A result that is more than a value, as each side spells it. */
export class Structured {
  readonly sdk: ToolResultObject;
  readonly farhand: ToolOutcome;

  constructor(sdk: ToolResultObject, farhand: ToolOutcome) {
    this.sdk = sdk;
    this.farhand = farhand;
  }
}

/** A program's tool, from which each side makes one of its own. */
export interface ProgramTool {
  name: string;
  input: z.ZodObject;
  /** Declares it by its JSON Schema, without either side's `defineTool`. */
  lowLevel?: boolean;
  /** Default true, as in the SDK. */
  needsApproval?: boolean;
  overridesBuiltIn?: boolean;
  /** The tool ends its turn, and its result becomes the first prompt of an empty context. */
  clearsContext?: boolean;
  run: (input: unknown, started: Started) => unknown;
}

export function tool<Input extends z.ZodObject>(
  name: string,
  input: Input,
  run: (input: z.output<Input>, started: Started) => unknown,
  options: Partial<ProgramTool> = {},
): ProgramTool {
  return { name, input, run: (given, started) => run(input.parse(given), started), ...options };
}

export type Asked = Omit<Question, "callId">;

/** What a recording implies of the program and the directory around it, and what must come of it. */
export interface Setting {
  files?: Record<string, string> | ((recording: Recording) => Record<string, string>);
  tools?: ProgramTool[];
  /** The model is offered this one of `tools`, and no built-in tool. */
  onlyTool?: string;
  /** The user's answer to every approval. Default true. */
  approves?: boolean;
  answer?: (question: Asked, started: Started) => string | Promise<string>;
  /** Closes the session after each turn, and resumes it. */
  reopens?: boolean;
  /** The program writes this plan before each turn. */
  plan?: string;

  /** One for each recorded call to a tool that exists: what the model must be told, if anything. */
  told?: (string | RegExp | null)[];
  /** The results that are too large for the model, and must be whole in a file. */
  spilled?: string[];
  /** The files that must be new or changed at the end. */
  writes?: string[];
  /** Files of the session's own state, and what they must hold. */
  state?: Record<string, RegExp>;
}

/** The program's part in one run. The sides call it, and it keeps a record. */
export interface Program {
  run(tool: ProgramTool, input: Json): Promise<unknown>;
  approve(kind: string, subject: string): boolean;
  answer: ((question: Asked) => Promise<string>) | undefined;
}
