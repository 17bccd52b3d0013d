import type { AgentDefinition } from "@farhand/core";
import { type GitHubCredential, redactEvent } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { redactorFor } from "@farhand/core/definition";

/** Takes the model's key out of errors, before they are stored. */
export class Redaction {
  readonly #text: (text: string) => string;

  constructor({ model }: AgentDefinition, github?: GitHubCredential) {
    this.#text = redactorFor(model.connection ?? { endpoint: "", apiKey: github?.token });
  }

  event(event: ClientEvent): ClientEvent {
    return redactEvent(event, this.#text);
  }

  /** For the runtime's log. Only its records of failures and hooks change, never the conversation. */
  log(lines: string): string {
    if (this.#text(lines) === lines) return lines;
    const failure = /"type":"(session\.error|subagent\.failed|hook\.\w+)"|"success":false/;
    return lines.replace(/[^\n]+/g, (line) => (failure.test(line) ? this.#text(line) : line));
  }
}
