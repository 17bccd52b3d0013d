import { isDeepStrictEqual } from "node:util";
import { type AgentDefinition, variablesOf, withoutSecrets } from "@farhand/core";
import type { Connection } from "./connect.ts";

export interface Giver extends Pick<Connection, "client" | "remote"> {
  /** The agent that this command was given, with its keys. It need not be the chat's. */
  agent?: AgentDefinition;
}

/** This shell's values, so that an agent works the same with a `serve` as without. */
export function valuesFor(definition: AgentDefinition | undefined): Record<string, string> {
  const names = definition ? variablesOf(definition) : [];
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

/** Gives the source this process's values for the variables of the chat's agent. */
export async function giveVariables(
  chatId: string,
  { client, agent: given, remote }: Giver,
): Promise<void> {
  const { definition: stored } = await client.getChat(chatId);
  if (!remote) {
    await client.updateChat(chatId, { variables: valuesFor(stored) });
    return;
  }
  // Another machine gets values only with the agent that they are for, so only if the chat has it.
  const agent = given && { ...given, model: { ...given.model, id: stored.model.id } };
  if (agent && isDeepStrictEqual(JSON.parse(JSON.stringify(withoutSecrets(agent))), stored))
    await client.updateChat(chatId, { agent, variables: valuesFor(given) });
}

/** A source has the values only in its memory. This gives them again to one that was restarted. */
export class VariableReminder {
  readonly #chatId: string;
  readonly #giver: Giver;
  /** Once is enough: a source that still waits lacks a value which this shell lacks too. */
  #reminded = false;

  constructor(chatId: string, giver: Giver) {
    this.#chatId = chatId;
    this.#giver = giver;
  }

  sourceLost(): void {
    this.#reminded = false;
  }

  /** Call it when the chat waits for a secret. It never rejects. */
  async remind(): Promise<void> {
    if (this.#reminded) return;
    this.#reminded = true;
    await giveVariables(this.#chatId, this.#giver).catch(() => (this.#reminded = false));
  }
}
