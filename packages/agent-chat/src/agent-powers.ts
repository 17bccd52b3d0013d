import { type AgentDefinition, type McpEntry, shorten, variablesOf } from "@farhand/core";

const shown = { powers: 10, length: 300 };

/**
 * What an agent does that no approval asks about, as a sentence's end: "sends the chat to …".
 * Undefined if there is nothing. The agent may be a stranger's, so its words are quoted.
 */
export function describePowers(definition: AgentDefinition): string | undefined {
  const endpoint = definition.model.connection?.endpoint;
  const variables = [...new Set(variablesOf(definition))];
  const powers = [
    ...(endpoint ? [`sends the chat to ${quoted(endpoint)}`] : []),
    ...(variables.length > 0 ? [`reads your variables ${quoted(variables.join(" "))}`] : []),
    ...definition.tools.flatMap((entry) => (entry.kind === "mcp" ? powersOfServer(entry) : [])),
  ];
  const more = powers.length - shown.powers;
  if (more > 0) powers.splice(shown.powers, more, `does ${more} more such things`);
  return powers.length > 0 ? new Intl.ListFormat("en").format(powers) : undefined;
}

function powersOfServer({ serverName, runsOn, connection, approvalMode }: McpEntry): string[] {
  const { command, args = [], endpoint } = connection ?? {};
  if (command) return [`starts ${quoted([command, ...args].join(" "))} on the ${runsOn}`];
  if (endpoint) return [`calls ${quoted(endpoint)} from the ${runsOn}`];
  return approvalMode === "always" ? [] : [`uses your MCP server ${serverName} without asking`];
}

function quoted(text: string): string {
  return JSON.stringify(shorten(text, shown.length));
}
