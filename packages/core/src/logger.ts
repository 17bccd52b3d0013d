type Log = (message: string, fields?: Record<string, unknown>) => void;

/** Libraries log through this and never print. No secret is passed to it. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}

const ignore: Log = () => {};

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
