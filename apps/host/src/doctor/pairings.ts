import { existsSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { brokenBy, type Finding, isFault } from "@farhand/core/api";
import { isLocked } from "@farhand/kit";
import { probeSource } from "@farhand/transport";
import { keyFileOf, startedNames, workerDirectory } from "../worker-directory.ts";
import { unreached } from "./unreached.ts";

/** This machine as one worker: its way to its source, and its process. */
export interface Pairing {
  name: string;
  findings: Finding[];
  works: boolean;
}

export async function checkPairings(wanted: string | undefined): Promise<Pairing[]> {
  const names = await startedNames(wanted);
  return Promise.all(
    names.filter((name) => existsSync(keyFileOf(name)) || isRunning(name)).map(checkPairing),
  );
}

const isRunning = (name: string) => isLocked(join(workerDirectory(name), "worker.lock"));

async function probe(name: string): Promise<Finding[]> {
  if (existsSync(keyFileOf(name))) return probeSource(keyFileOf(name));
  // Until the source answers, the join code's address is only in that process.
  const message = "It is running, but has not yet linked to its source. Its own output says why.";
  throw new FarhandError("not_found", message);
}

async function checkPairing(name: string): Promise<Pairing> {
  const findings: Finding[] = await probe(name).catch((error: unknown) => [
    { ...brokenBy("link", error), subject: name },
  ]);
  const links = findings.filter(({ hop }) => hop === "link");
  if (links.length === 0) findings.push(unreached("link", name));
  if (links.every(isFault))
    return { name, findings: [...findings, unreached("worker", name)], works: false };
  const works = isRunning(name);
  const worker: Finding = works
    ? { hop: "worker", state: "ok", seen: "It is running on this machine." }
    : brokenBy("worker", new FarhandError("closed", "It is not running on this machine."));
  return { name, findings: [...findings, { ...worker, subject: name }], works };
}
