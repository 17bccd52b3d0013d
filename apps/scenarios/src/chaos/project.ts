import { hash, randomBytes } from "node:crypto";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git, makeOrigin, sh } from "../moves/projects.ts";

/** Enough for a transfer to come in many pieces. */
export const cargoBytes = 400_000;

/**
 * Prints one line that depends on the whole of a copy: its history, its index, a tracked file's
 * edit, and the untracked file `cargo`.
 */
export const fingerprintCommand = `echo "project $(git log --format=%h. main | tr -d '\\n')$(git diff --cached --name-only).$(cat a.txt).$(git hash-object cargo)"`;

export const fingerprintIn = (output: string) => /^project (.*)/m.exec(output)?.[1];

/** The user's repository, with work that is not committed. The user edits it before each chat. */
export class Project {
  readonly path: string;
  /** The fingerprint of each state that it has had, or is about to have. */
  readonly #versions: string[] = [];
  readonly #unchanging: string;
  #edits = Promise.resolve();

  constructor(directory: string) {
    this.path = makeOrigin(join(directory, "project"));
    sh(this.path, `${git} commit -q --allow-empty -m Second`);
    sh(this.path, "echo staged > b.txt; git add b.txt; echo edited > a.txt; touch cargo");
    this.#unchanging = fingerprintIn(sh(this.path, fingerprintCommand))?.slice(0, -40) ?? "";
  }

  /**
   * Replaces the cargo, so that the next chat has something to send. The result gives the
   * fingerprints that the project has had since, of which a capture meanwhile must have one.
   */
  async edit(): Promise<() => string[]> {
    const cargo = randomBytes(cargoBytes);
    const blob = hash("sha1", Buffer.concat([Buffer.from(`blob ${cargoBytes}\0`), cargo]));
    const from = this.#versions.push(this.#unchanging + blob) - 1;
    this.#edits = this.#edits.then(async () => {
      await writeFile(`${this.path}-cargo`, cargo);
      await rename(`${this.path}-cargo`, join(this.path, "cargo"));
    });
    await this.#edits;
    return () => this.#versions.slice(from);
  }
}
