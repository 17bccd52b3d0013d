import type { Logger } from "@farhand/core";
import { errorFields, RecentMap, shorten } from "@farhand/core/support";
import { jsonLine, print, say } from "./output.ts";

export interface LogOptions {
  logLevel?: keyof Logger;
  logFormat?: "text" | "json";
}

type Fields = Record<string, unknown>;

export interface ProcessLogger extends Logger {
  /** Prints `text` for a person. Where every line must be JSON, it logs `message` instead. */
  announce(text: string, message: string, fields: Fields): Promise<void>;
}

const styles = { debug: "dim", info: "dim", warn: "yellow", error: "red" } as const;
const levels = Object.keys(styles);
const longestField = 2000;
const burst = { lines: 10, ms: 10_000 };

/** For the commands that keep running. It writes to standard error, with `always` on each line. */
export function createLogger(
  { logLevel = "info", logFormat = "text" }: LogOptions = {},
  always: Fields = {},
): ProcessLogger {
  const throttle = createThrottle();
  const at =
    (level: keyof Logger) =>
    (message: string, given: Fields = {}) => {
      if (levels.indexOf(level) < levels.indexOf(logLevel)) return;
      // An outage or a stranger can repeat a warning without end. A turn's own lines are never dropped.
      const isThrottled = (level === "warn" || level === "error") && !("turnId" in given);
      const suppressed = isThrottled ? throttle(message) : 0;
      if (suppressed === undefined) return;
      const fields = Object.entries({ ...always, ...given, suppressed: suppressed || undefined })
        .filter(([, value]) => value !== undefined)
        .map(
          ([name, value]) =>
            [name, typeof value === "string" ? shorten(value, longestField) : value] as const,
        );
      const time = new Date().toISOString();
      if (logFormat === "json")
        return void process.stderr.write(
          jsonLine({ time, level, message, ...Object.fromEntries(fields) }),
        );
      const details = fields.map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
      say(`${time} ${level.padEnd(5)} ${message}${details.join("")}`, styles[level]);
    };
  const info = at("info");
  return {
    debug: at("debug"),
    info,
    warn: at("warn"),
    error: at("error"),
    announce: async (text, message, fields) =>
      logFormat === "json" ? info(message, fields) : print(text),
  };
}

/** Runs a command. In a JSON log, the error that ends it is a line like any other. */
export function logged<Options extends LogOptions>(command: (options: Options) => Promise<void>) {
  return (options: Options): Promise<void> =>
    command(options).catch((error: unknown) => {
      if (options.logFormat !== "json") throw error;
      createLogger(options).error("Farhand has stopped.", errorFields(error));
      process.exitCode = 1;
    });
}

/** Gives how many lines with this message were dropped before this one, or undefined to drop it. */
function createThrottle(): (message: string) => number | undefined {
  const windows = new RecentMap<string, { since: number; lines: number }>(1000);
  return (message) => {
    const now = performance.now();
    const window = windows.get(message);
    if (window && now - window.since < burst.ms)
      return ++window.lines > burst.lines ? undefined : 0;
    windows.set(message, { since: now, lines: 1 });
    return Math.max(0, (window?.lines ?? 0) - burst.lines);
  };
}
