import { ToolOutcome } from "@farhand/core";
import { z } from "zod";
import type { Recording } from "./recording.ts";
import { type ProgramTool, type Setting, Structured, tool } from "./setting.ts";

const text = z.string();
const nothing = z.object({});
const firstChoice: Setting["answer"] = ({ choices }) => choices[0] ?? "";

/** A field of the recording's first call to a tool. */
function argument({ calls }: Recording, name: string, field: string): string {
  const input = calls.find((call) => call.name === name)?.input;
  return text.parse(z.record(text, z.unknown()).parse(input)[field]);
}

const reverse = (word: string) => word.split("").reverse().join("");
const encrypt = tool("encrypt_string", z.object({ input: text }), ({ input }) => reverse(input));

const phaseAndSearch = (options?: Partial<ProgramTool>): Setting => ({
  tools: [
    tool("set_current_phase", z.object({ phase: text }), ({ phase }) => `Now ${phase}`, options),
    tool("search_items", z.object({ keyword: text }), ({ keyword }) => `3 × ${keyword}`, options),
  ],
  told: [/^Now \w+$/, /^3 × \w+$/],
});

const bigString = "0123456789".repeat(10_000);

/** One for each recording that is compared. */
export const settings: Record<string, Setting> = {
  "ask_user/ask_user_does_not_block_sibling_tool_call_in_same_turn.yaml": {
    tools: [tool("set_marker", z.object({ value: text }), ({ value }) => `Marked ${value}`)],
    answer: (question, started) => started("set_marker").then(() => firstChoice(question, started)),
    told: [/^Marked \w+$/, /^User selected: \w/],
  },
  "ask_user/should_handle_freeform_user_input_response.yaml": {
    answer: () => "Teal, on most days",
    told: ["User responded: Teal, on most days"],
  },
  "ask_user/should_invoke_user_input_handler_when_model_uses_ask_user_tool.yaml": {
    answer: firstChoice,
    told: [/^User selected: \w/],
  },
  "ask_user/should_receive_choices_in_user_input_request.yaml": {
    answer: ({ choices }) => choices.at(-1) ?? "",
    told: [/^User selected: \w/],
  },

  "builtin_tools/should_capture_exit_code_in_output.yaml": {
    told: [/^\w+\n\w+\n<.*exit code 0>$/],
  },
  "builtin_tools/should_capture_stderr_output.yaml": { told: [/^\w+\n\w+\n<.*exit code 0>$/] },
  "builtin_tools/should_create_a_new_file.yaml": {
    told: [/^Created file /, /^Created by/],
    writes: ["new_file.txt"],
  },
  "builtin_tools/should_edit_a_file_successfully.yaml": {
    files: (recording) => ({
      "edit_me.txt": `above\n${argument(recording, "edit", "old_str")}\nbelow\n`,
    }),
    told: [/updated/, /above\n.+\n.*below/],
    writes: ["edit_me.txt"],
  },
  "builtin_tools/should_find_files_by_pattern.yaml": {
    files: { "lib/deep/found.ts": "export {};\n", "lib/missed.md": "No.\n" },
    told: [/^\S*lib\/deep\/found\.ts$/],
  },
  "builtin_tools/should_handle_nonexistent_file_gracefully.yaml": {
    told: [/\$\{workdir\}\/\S+ does not exist/],
  },
  "builtin_tools/should_read_file_with_line_range.yaml": {
    files: { "lines.txt": "one\ntwo\nthree\nfour\nfive\n" },
    told: [/^.*two\n.*three\n.*four\n?$/],
  },
  "builtin_tools/should_search_for_patterns_in_files.yaml": {
    files: { "data.txt": "apex\nmap\napt\n" },
    told: [/^.*1:apex\n.*3:apt$/],
  },

  "multi_turn/should_handle_file_creation_then_reading_across_turns.yaml": {
    told: [/^Created file /, /^Hello/],
    writes: ["greeting.txt"],
  },
  "multi_turn/should_use_tool_results_from_previous_turns.yaml": {
    files: { "secret.txt": "Six sevens.\n" },
    told: [/Six sevens\./],
  },

  "session_fs/should_load_session_data_from_fs_provider_on_resume.yaml": {
    reopens: true,
    state: { "events.jsonl": /"assistant\.message".*"session\.resume".*"assistant\.message"/s },
  },
  "session_fs/should_map_large_output_handling_into_sessionfs.yaml": {
    tools: [tool("get_big_string", nothing, () => bigString)],
    told: [/\$\{spill\}.*0123456789/s],
    spilled: [bigString],
  },
  "session_fs/should_persist_plan_md_via_sessionfs.yaml": {
    plan: "# First, the roof",
    state: { "plan.md": /^# First, the roof$/ },
  },
  "session_fs/should_route_file_operations_through_the_session_fs_provider.yaml": {
    state: { "events.jsonl": /"user\.message".*"assistant\.message"/s },
  },
  "session_fs/should_succeed_with_compaction_while_using_sessionfs.yaml": {
    state: { "events.jsonl": /"checkpointNumber"/, "checkpoints/index.md": /001-.*\.md/ },
  },
  "session_fs/should_write_workspace_metadata_via_sessionfs.yaml": {
    state: { "workspace.yaml": /^id: \S+/m, "checkpoints/index.md": /Checkpoint/ },
  },

  "tool_results/should_handle_structured_toolresultobject_from_custom_tool.yaml": {
    tools: [
      tool("get_weather", z.object({ city: text }), () => {
        const output = "Sleet, 2 °C";
        return new Structured(
          { resultType: "success", textResultForLlm: output },
          new ToolOutcome({ status: "succeeded", output }),
        );
      }),
    ],
    told: ["Sleet, 2 °C"],
  },
  "tool_results/should_handle_tool_result_with_denied_resulttype.yaml": {
    tools: [
      tool("access_secret", nothing, () => {
        const output = "The vault is shut.";
        return new Structured(
          { resultType: "denied", textResultForLlm: output },
          new ToolOutcome({ status: "denied", output }),
        );
      }),
    ],
    told: ["The vault is shut."],
  },
  "tool_results/should_handle_tool_result_with_failure_resulttype.yaml": {
    tools: [
      tool("check_status", nothing, () => {
        const output = "No answer on port 9.";
        return new Structured(
          { resultType: "failure", textResultForLlm: output, error: "ECONNREFUSED" },
          new ToolOutcome({ status: "failed", output }),
        );
      }),
    ],
    told: ["No answer on port 9."],
  },
  "tool_results/should_handle_tool_result_with_rejected_resulttype.yaml": {
    tools: [
      tool("deploy_service", nothing, () => {
        const output = "Not on a Friday.";
        return new Structured(
          { resultType: "rejected", textResultForLlm: output },
          new ToolOutcome({ status: "denied", output, endsTurn: true }),
        );
      }),
    ],
    told: ["Not on a Friday."],
  },
  "tool_results/should_pass_validated_zod_parameters_to_tool_handler.yaml": {
    tools: [
      tool(
        "calculate",
        z.object({ operation: z.enum(["add", "subtract"]), a: z.number(), b: z.number() }),
        ({ operation, a, b }) => (operation === "add" ? a + b : a - b),
      ),
    ],
    told: [/^\d+$/],
  },
  "tool_results/should_preserve_tooltelemetry_and_not_stringify_structured_results_for_llm.yaml": {
    tools: [
      tool("analyze_code", z.object({ file: text }), () => {
        const output = "Clean.";
        return new Structured(
          {
            resultType: "success",
            textResultForLlm: output,
            toolTelemetry: { metrics: { ms: 7 } },
          },
          new ToolOutcome({ status: "succeeded", output }),
        );
      }),
    ],
    told: ["Clean."],
  },

  "tools/can_receive_and_return_complex_types.yaml": {
    tools: [
      tool(
        "db_query",
        z.object({
          query: z.object({ table: text, ids: z.array(z.int()), sortAscending: z.boolean() }),
        }),
        ({ query: { table, ids } }) => ids.map((id) => ({ table, id, twin: null })),
      ),
    ],
    told: [/^\[(\{"table":"\w+","id":\d+,"twin":null\},?){2}\]$/],
  },
  "tools/clears_context_from_a_terminal_tool_and_starts_the_seeded_turn.yaml": {
    tools: [
      tool("clear_context", z.object({ prompt: text }), ({ prompt }) => prompt, {
        clearsContext: true,
      }),
    ],
    told: [null],
  },
  "tools/denies_custom_tool_when_permission_denied.yaml": {
    tools: [encrypt],
    approves: false,
    told: [/rejected/],
  },
  "tools/ergonomic_tool_arity0.yaml": {
    tools: [tool("get_status", nothing, () => "All well")],
    told: ["All well"],
  },
  "tools/ergonomic_tool_arity2.yaml": {
    tools: [
      tool("combine_values", z.object({ value1: text, value2: text }), (input) =>
        [input.value1, input.value2].join("&"),
      ),
    ],
    told: [/^\w+&\w+$/],
  },
  "tools/ergonomic_tool_definition.yaml": phaseAndSearch(),
  "tools/handles_tool_calling_errors.yaml": {
    tools: [
      tool("get_user_location", nothing, () => {
        throw new Error("The compass is broken.");
      }),
    ],
    told: [/Tool execution failed/],
  },
  "tools/invokes_built_in_tools.yaml": {
    files: { "README.md": "# A small project\n" },
    told: [/# A small project/],
  },
  "tools/invokes_custom_tool.yaml": { tools: [encrypt], told: ["olleH"] },
  "tools/invokes_custom_tool_with_permission_handler.yaml": { tools: [encrypt], told: ["olleH"] },
  "tools/low_level_tool_definition.yaml": phaseAndSearch({ lowLevel: true }),
  "tools/overrides_built_in_tool_with_custom_tool.yaml": {
    tools: [
      tool("grep", z.object({ query: text }), ({ query }) => `Our own grep: ${query}`, {
        overridesBuiltIn: true,
      }),
    ],
    told: [/^Our own grep: \w+$/],
  },
  "tools/should_execute_multiple_custom_tools_in_parallel_single_turn.yaml": {
    // Neither returns until the other has started.
    tools: [
      tool("lookup_city", z.object({ city: text }), ({ city }, started) =>
        started("lookup_country").then(() => `Town: ${city}`),
      ),
      tool("lookup_country", z.object({ country: text }), ({ country }, started) =>
        started("lookup_city").then(() => `Land: ${country}`),
      ),
    ],
    told: [/^Town: \w+$/, /^Land: \w+$/],
  },
  "tools/should_respect_availabletools_and_excludedtools_combined.yaml": {
    tools: [
      tool("allowed_tool", z.object({ input: text }), ({ input }) => `Let in: ${input}`),
      tool("excluded_tool", nothing, () => "Kept out"),
    ],
    onlyTool: "allowed_tool",
    told: [/^Let in: \w+$/],
  },
  "tools/skippermission_sent_in_tool_definition.yaml": {
    tools: [
      tool("safe_lookup", z.object({ id: text }), ({ id }) => `Row ${id}`, {
        needsApproval: false,
      }),
    ],
    approves: false,
    told: [/^Row \w+$/],
  },
};
