import { randomUUID } from "node:crypto";
import { type Clock, type Logger, silentLogger, systemClock } from "@farhand/core";
import { defaultTimings, type Timings } from "./timings.ts";

export interface TransportOptions {
  logger?: Logger;
  clock?: Clock;
  timings?: Partial<Timings>;
}

/** The options with their defaults filled in, as every layer takes them. */
export interface Context {
  logger: Logger;
  clock: Clock;
  timings: Timings;
  /** Tells this endpoint from any other with the same key or id, and from itself before a restart. */
  instance: string;
}

export function createContext(options: TransportOptions): Context {
  return {
    logger: options.logger ?? silentLogger,
    clock: options.clock ?? systemClock,
    timings: { ...defaultTimings, ...options.timings },
    instance: randomUUID(),
  };
}
