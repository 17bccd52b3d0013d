import { unescape } from "node:querystring";
import { FarhandError, messageOf } from "@farhand/core";
import { type Db, MongoClient } from "mongodb";

/**
 * An unescaped `/`, `?` or `@` in a password would make part of it a host or a database, which
 * errors name. So this admits an `@` only at the end of the credentials.
 */
const urlShape =
  /^mongodb(?:\+srv)?:\/\/(?:[^:/?#@]*(?::(?<password>[^/?#@]*))?@)?[^/?@]+(?:\/(?<database>[^?@]*))?(?:\?[^@]*)?$/;

/** Makes no connection yet. What it throws holds no password, and so has no `cause`. */
export function createClient(url: string): { client: MongoClient; database: Db } {
  const parts = urlShape.exec(url)?.groups;
  if (!parts) {
    throw new FarhandError(
      "invalid_input",
      "The MongoDB URL is not of the form mongodb://USER:PASSWORD@HOST/DATABASE. Percent-encode " +
        "any of : / ? # [ ] @ % in the user, the password and the options.",
    );
  }
  const name = unescape(parts.database || "farhand");
  try {
    // These override the URL's options: the store's promises rest on them.
    const client = new MongoClient(url, {
      appName: `farhand:${name}`,
      readPreference: "primary",
      readConcern: { level: "local" },
      writeConcern: { w: "majority", journal: true },
      serverSelectionTimeoutMS: 4500,
      // Together they find a server that has gone silent, and free the calls that wait on it.
      heartbeatFrequencyMS: 2000,
      connectTimeoutMS: 5000,
    });
    return { client, database: client.db(name) };
  } catch (error) {
    const secrets = parts.password ? [url, parts.password, unescape(parts.password)] : [url];
    const reason = secrets.reduce((text, secret) => text.replaceAll(secret, "…"), messageOf(error));
    throw new FarhandError("invalid_input", `The MongoDB URL is not valid. ${reason}`);
  }
}
