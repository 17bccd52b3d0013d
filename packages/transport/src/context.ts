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
}

export function createContext(options: TransportOptions): Context {
  return {
    logger: options.logger ?? silentLogger,
    clock: options.clock ?? systemClock,
    timings: { ...defaultTimings, ...options.timings },
  };
}
