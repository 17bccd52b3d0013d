import type { AgentDefinition, ClientEvent } from "@farhand/core";

/** Shorter values are placeholders, and would match ordinary words. */
const shortestSecret = 8;

/** Some endpoints quote the key in their errors. This takes it out before an error is stored. */
export class Redaction {
  readonly #secrets: string[];

  constructor({ model: { connection } }: AgentDefinition) {
    this.#secrets = [connection?.apiKey ?? "", ...Object.values(connection?.headers ?? {})]
      .map((value) => value.replace(/^(Bearer|Basic) /i, ""))
      .filter((value) => value.length >= shortestSecret)
      .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
      .sort((a, b) => b.length - a.length);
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
    if (!this.#secrets.some((secret) => lines.includes(secret))) return lines;
    const failure = /"type":"(session\.error|subagent\.failed|hook\.\w+)"|"success":false/;
    return lines.replace(/[^\n]+/g, (line) => (failure.test(line) ? this.#text(line) : line));
  }

  #text(text: string): string {
    return this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
  }
}
