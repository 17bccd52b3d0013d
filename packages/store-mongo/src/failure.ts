import { FarhandError, messageOf } from "@farhand/core";
import { MongoAPIError, MongoClientBulkWriteError, MongoError } from "mongodb";

/** https://www.mongodb.com/docs/manual/reference/error-codes/ */
const serverCodes = {
  Unauthorized: 13,
  AuthenticationFailed: 18,
  WriteConflict: 112,
  TransactionTooLargeForCache: 388,
};

export function isServerError(error: unknown, ...names: (keyof typeof serverCodes)[]): boolean {
  return error instanceof MongoError && names.some((name) => serverCodes[name] === error.code);
}

/** A bulk write wraps the server's error, and so hides the label that asks for a retry. */
export function unwrap(error: unknown): unknown {
  if (!(error instanceof MongoClientBulkWriteError)) return error;
  const [first] = error.writeErrors.values();
  return error.cause ?? (first ? new MongoClientBulkWriteError(first) : error);
}

function isOutage(error: unknown): boolean {
  if (error instanceof MongoError) return !(error instanceof MongoAPIError);
  // The driver lets some of Node's own errors through, such as a failed SRV lookup and the EPIPE
  // of a write to a socket that the server has just closed.
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  return /^(E(?!RR_)|ERR_SOCKET_|ERR_STREAM_)/.test(code);
}

/** Puts a failure of the driver or the server in the terms of the `Store` contract. */
export function explain(cause: unknown): FarhandError {
  if (cause instanceof FarhandError) return cause;
  const reason = messageOf(cause);
  if (isServerError(cause, "AuthenticationFailed", "Unauthorized")) {
    const cure = "Check the URL's user, password and authSource, and that the user has readWrite.";
    return new FarhandError("unauthorized", `MongoDB refused access. ${cure} (${reason})`, {
      cause,
    });
  }
  if (isServerError(cause, "TransactionTooLargeForCache")) {
    const message = "The commit does not fit in MongoDB's cache. Raise --wiredTigerCacheSizeGB.";
    return new FarhandError("store_unavailable", message, { cause });
  }
  if (isOutage(cause)) return databaseDown(reason, cause);
  return new FarhandError("internal", `The MongoDB store failed: ${reason}`, { cause });
}

export function databaseDown(why: string, cause: unknown): FarhandError {
  const message = `MongoDB is unavailable: ${why}`;
  return new FarhandError("store_unavailable", message, { cause, reason: "database_down" });
}
