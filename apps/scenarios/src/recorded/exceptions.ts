import type { Observed } from "./play.ts";
import type { Setting } from "./setting.ts";

/** The recordings that test only the SDK's own API, each with the reason that it cannot apply. */
export const notApplicable: Record<string, string> = {
  "session_fs/should_reject_setprovider_when_sessions_already_exist.yaml":
    "It tests that a runtime refuses a second SDK client's file provider. A worker starts its own runtime over stdio and is its only client.",
};

export interface Difference {
  why: string;
  /** Exactly what each side gives. All else must still be the same. */
  bare: (observed: Observed) => Partial<Observed>;
  remote: (bare: Observed) => Partial<Observed>;
}

const allowFreeform =
  (allowFreeform: boolean) =>
  ({ questions }: Observed) => ({
    questions: questions.map((question) => ({ ...question, allowFreeform })),
  });
const told = (text: string) => () => ({ results: { toolcall_0: [text] } });

/** Where Farhand differs on purpose. */
export const differences: Record<string, Difference> = {
  "ask_user/should_receive_choices_in_user_input_request.yaml": {
    why: "Farhand passes on the model's allow_freeform, which the runtime ignores",
    bare: allowFreeform(true),
    remote: allowFreeform(false),
  },
  "tools/handles_tool_calling_errors.yaml": {
    why: "Farhand shows the model the handler's error",
    bare: told(
      "Failed to execute `get_user_location` tool with arguments: {} due to error: Error: Tool execution failed",
    ),
    remote: told("The compass is broken."),
  },
};

/**
 * Also on purpose: the SDK offers `ask_user` only to a program with a handler, while Farhand's
 * questions can be answered later, by anybody. It shows where the runtime lists its tools in an error.
 */
export function withAskUser(bare: Observed, { answer, onlyTool }: Setting): Observed {
  if (answer || onlyTool) return bare;
  const add = (text: string) =>
    text.replace(/^(Tool '\w+' does not exist\. Available tools .*)\.$/, "$1, ask_user.");
  return {
    ...bare,
    offered: [...bare.offered, "ask_user"].sort(),
    results: Object.fromEntries(
      Object.entries(bare.results).map(([id, texts]) => [id, texts.map(add)]),
    ),
  };
}
