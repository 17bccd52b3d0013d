import { type AgentDefinition, type ClientEvent, redactorFor } from "@farhand/core";

/** Takes the model's key out of errors, before they are stored. */
export class Redaction {
  readonly #text: (text: string) => string;

  constructor({ model }: AgentDefinition) {
    this.#text = redactorFor(model.connection);
  }

  event(event: ClientEvent): ClientEvent {
    if (event.type === "notice") return { ...event, text: this.#text(event.text) };
    if (event.type === "turn.ended" && event.error) {
      return { ...event, error: { ...event.error, message: this.#text(event.error.message) } };
    }
    if (event.type === "subagent.ended" && event.error) {
      return { ...event, error: this.#text(event.error) };
    }
    if (event.type === "tool.ended" && event.status === "failed") {
      return { ...event, output: this.#text(event.output) };
    }
    return event;
  }

  /** For the runtime's log. Only its records of failures and hooks change, never the conversation. */
  log(lines: string): string {
    if (this.#text(lines) === lines) return lines;
    const failure = /"type":"(session\.error|subagent\.failed|hook\.\w+)"|"success":false/;
    return lines.replace(/[^\n]+/g, (line) => (failure.test(line) ? this.#text(line) : line));
  }
}
