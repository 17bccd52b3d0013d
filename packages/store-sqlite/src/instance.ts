import { realpathSync, statSync } from "node:fs";
import type { Connection } from "./connection.ts";
import { openUntouched } from "./format.ts";

// The file records each path at which it has been opened, with its instance id there. So a copy that
// is put back in the store's place has the store's id again, even if it was opened as a copy meanwhile.

const collection = "sqlite-instances";
const selectPlaces = `SELECT key AS path, version, value ->> '$' AS id FROM records
  WHERE collection = '${collection}' ORDER BY version DESC`;

interface Place {
  path: string;
  version: number;
  id: string;
}

/** The store's `instanceId`. It writes only if the file was last opened at another path, or never. */
export async function instanceIdOf(sql: Connection, file: string): Promise<string> {
  const path = realpathSync(file);
  const latest = await sql.read(() => sql.get<Place>(selectPlaces));
  if (latest?.path === path) return latest.id;
  return sql.write(() => {
    const places = sql.all<Place>(selectPlaces);
    const [last] = places;
    const here = places.find((place) => place.path === path);
    const movedFrom = !here && last && !isStillThere(last, path) ? last : undefined;
    if (movedFrom)
      sql.run("DELETE FROM records WHERE collection = ? AND key = ?", collection, movedFrom.path);
    const id = (here ?? movedFrom)?.id ?? crypto.randomUUID();
    const version = (last?.version ?? 0) + 1;
    sql.run("REPLACE INTO records VALUES (?, ?, ?, json_quote(?))", collection, path, version, id);
    return id;
  });
}

/** Whether that instance is still at its path, in a file other than `ownPath`. */
function isStillThere({ path, id }: Place, ownPath: string): boolean {
  try {
    const [other, own] = [statSync(path, { throwIfNoEntry: false }), statSync(ownPath)];
    if (!other || (other.dev === own.dev && other.ino === own.ino)) return false;
    using database = openUntouched(path);
    return database.prepare(selectPlaces).get()?.id === id;
  } catch {
    // A file that cannot be read may be the store, and its turns are better left to it.
    return true;
  }
}
