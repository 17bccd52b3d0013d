import { type MeterProvider, metrics } from "@opentelemetry/api";
import { clip } from "./spans.ts";

export type Instruments = ReturnType<typeof create>;

const seconds = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
const distinctNames = 64;
const made = new WeakMap<MeterProvider, Instruments>();

/** The instruments of the provider registered now. Keep them, to lower a level where it was raised. */
export function instruments(): Instruments {
  const provider = metrics.getMeterProvider();
  const found = made.get(provider) ?? create(provider);
  made.set(provider, found);
  return found;
}

function create(provider: MeterProvider) {
  const meter = provider.getMeter("farhand");
  const count = (name: string, unit: string, description: string) =>
    meter.createCounter(name, { unit, description });
  const level = (name: string, unit: string, description: string) =>
    meter.createUpDownCounter(name, { unit, description });
  const time = (name: string, description: string) =>
    meter.createHistogram(name, {
      unit: "s",
      description,
      advice: { explicitBucketBoundaries: seconds },
    });
  return {
    turns: count("farhand.turns", "{turn}", "Turns that have ended"),
    turnTime: time("farhand.turn.duration", "From a turn's start to its end"),
    firstToken: time("farhand.turn.time_to_first_token", "From a turn's start to its first output"),
    activeTurns: level("farhand.turns.active", "{turn}", "Turns that have started and not ended"),
    suspensions: count("farhand.turn.suspensions", "{turn}", "Running turns that left a worker"),
    refusals: count("farhand.prompts.refused", "{prompt}", "Prompts that were not accepted"),
    queueDepth: level("farhand.queue.depth", "{prompt}", "Prompts that wait for their turn"),
    queueWait: time("farhand.queue.wait", "From a prompt's being queued to its turn's start"),
    openChats: level("farhand.chats.open", "{chat}", "Chats that this source has open"),
    toolCalls: count("farhand.tool.calls", "{call}", "Tool calls that have ended"),
    tokens: count("farhand.tokens", "{token}", "Tokens that models have reported"),
    workersOnline: level("farhand.workers.online", "{worker}", "Workers linked to this source"),
    reconnects: count(
      "farhand.link.reconnects",
      "{link}",
      "Links from a worker that had one before",
    ),
    toolName: firstFew(),
    modelName: firstFew(),
  };
}

/** Passes the first 64 names, and gives `_OTHER` for the rest: each name is a series of its own. */
function firstFew(): (name: string) => string {
  const seen = new Set<string>();
  return (given) => {
    const name = clip(given);
    if (seen.size < distinctNames) seen.add(name);
    return seen.has(name) ? name : "_OTHER";
  };
}
