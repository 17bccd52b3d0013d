import type { Logger } from "@farhand/core";
import { say } from "./output.ts";

const log =
  (style: Parameters<typeof say>[1]) =>
  (message: string, fields: Record<string, unknown> = {}) => {
    const details = Object.entries(fields).map(
      ([name, value]) => ` ${name}=${JSON.stringify(value)}`,
    );
    say(`${new Date().toISOString()} ${message}${details.join("")}`, style);
  };

/** For the commands that keep running. */
export const terminalLogger: Logger = {
  debug() {},
  info: log("dim"),
  warn: log("yellow"),
  error: log("red"),
};
