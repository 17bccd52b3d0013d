import { isDeepStrictEqual } from "node:util";
import { type AgentDefinition, variablesOf, withoutSecrets } from "@farhand/core";
import type { Connection } from "./connect.ts";

export interface Giver extends Pick<Connection, "client" | "remote"> {
  /** The agent that this command was given, with its keys. It need not be the chat's. */
  agent?: AgentDefinition;
  /** As it was when this command opened it. */
  chat?: { definition: AgentDefinition };
}

/** This shell's values, so that an agent works the same with a `serve` as without. */
export function valuesFor(definition: AgentDefinition | undefined): Record<string, string> {
  const names = definition ? variablesOf(definition) : [];
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

/** By chat: the agent that this command gave it, or else found it with. */
const knownAgents = new Map<string, AgentDefinition>();

/** Notes the chat's agent, unless this command has met the chat before and has not `replaced` it. */
export function noteAgent(
  chatId: string,
  agent: AgentDefinition | undefined,
  replaced = false,
): void {
  if (agent && (replaced || !knownAgents.has(chatId))) knownAgents.set(chatId, agent);
}

/**
 * This shell's values for a chat's present agent, or none if somebody else has changed where they
 * would go. A new agent could name any variable, and send it to any endpoint.
 */
export function valuesForChat(chatId: string, agent: AgentDefinition | undefined) {
  noteAgent(chatId, agent);
  const known = knownAgents.get(chatId);
  if (!agent || !known) return {};
  const { id, connection } = agent.model;
  const serversOf = ({ tools }: AgentDefinition) => tools.filter(({ kind }) => kind === "mcp");
  const isUnchanged =
    (id === known.model.id || !id.includes("${")) &&
    (!connection || isDeepStrictEqual(connection, known.model.connection)) &&
    isDeepStrictEqual(serversOf(agent), serversOf(known));
  return isUnchanged ? valuesFor(agent) : {};
}

/** Gives the source this process's values for the variables of the chat's agent. */
export async function giveVariables(
  chatId: string,
  { client, agent: given, remote }: Giver,
): Promise<void> {
  const { definition: stored } = await client.getChat(chatId);
  if (!remote) {
    await client.updateChat(chatId, { variables: valuesForChat(chatId, stored) });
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
    noteAgent(chatId, giver.chat?.definition);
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
