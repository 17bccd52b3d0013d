import type { AgentDefinition, ChatDetail } from "@farhand/core";
import { variablesOf, withoutSecrets } from "@farhand/core/definition";
import { dequal } from "dequal/lite";
import type { FarhandClient } from "./farhand-client.ts";

type Values = Readonly<Record<string, string | undefined>>;

export interface SecretsOptions {
  /** Where the agent's `${NAME}` variables are looked up, such as `process.env`. */
  values: Values;
  /** The source is on another machine, which gets values only together with `agent`. */
  remote?: boolean;
  /** The caller's own agent, with its keys. It is used only while it is the chat's. */
  agent?: AgentDefinition;
}

/** Those of `values` that an agent names. */
export function valuesFor(agent: AgentDefinition | undefined, values: Values) {
  const named = (agent ? variablesOf(agent) : []).map((name) => [name, values[name]] as const);
  return Object.fromEntries(
    named.filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
}

/** Gives a source the values of a chat's variables, which it keeps only in its memory. */
export class ChatSecrets {
  readonly #client: FarhandClient;
  readonly #chat: ChatDetail;
  readonly #options: SecretsOptions;
  #isGiven = false;

  /** `chat` has the agent that the values are meant for. */
  constructor(client: FarhandClient, chat: ChatDetail, options: SecretsOptions) {
    this.#client = client;
    this.#chat = chat;
    this.#options = options;
  }

  /**
   * The values for the chat's `present` agent, or none if somebody has changed where they would go.
   * A new agent could name any variable, and send it to any endpoint.
   */
  valuesFor(present: AgentDefinition): Record<string, string> {
    const { values, remote } = this.#options;
    const meant = this.#chat.definition;
    const { id, connection } = present.model;
    const serversOf = ({ tools }: AgentDefinition) => tools.filter(({ kind }) => kind === "mcp");
    const isUnchanged =
      (id === meant.model.id || !id.includes("${")) &&
      (!connection || dequal(connection, meant.model.connection)) &&
      dequal(serversOf(present), serversOf(meant));
    return isUnchanged && !remote ? valuesFor(present, values) : {};
  }

  /** Gives the values now. A source that has not opened the chat yet does so. */
  async give(): Promise<void> {
    const { values, remote, agent: own } = this.#options;
    const { id, definition: stored } = await this.#client.getChat(this.#chat.id);
    const agent = own && { ...own, model: { ...own.model, id: stored.model.id } };
    if (!remote) await this.#client.updateChat(id, { variables: this.valuesFor(stored) });
    else if (agent && dequal(JSON.parse(JSON.stringify(withoutSecrets(agent))), stored))
      await this.#client.updateChat(id, { agent, variables: valuesFor(own, values) });
  }

  /**
   * For a turn that waits for a secret. It gives the values once for each connection, since a
   * source that still waits after that lacks one that the caller lacks too. It never rejects.
   */
  async giveOnce(): Promise<void> {
    if (this.#isGiven) return;
    this.#isGiven = true;
    await this.give().catch(() => (this.#isGiven = false));
  }

  /** The source may have been restarted, so the next `giveOnce` gives again. */
  reconnected(): void {
    this.#isGiven = false;
  }
}
