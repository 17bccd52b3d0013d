import { systemClock, type WorkerStatus } from "@farhand/core";
import type { CaptureProject } from "@farhand/core/api";
import { sleep } from "@farhand/core/support";
import type { DirectoryInfo } from "@farhand/core/workdirs";
import { useSource } from "../state/source.ts";
import { useStored } from "../state/value.ts";
import { useLoaded } from "../ui/use-loaded.ts";

/** Where a new chat runs. */
export interface Site {
  /** Choices are remembered under it. */
  key: string;
  /** Null for the source, and undefined for a pool. */
  worker: string | null | undefined;
  /** The machines that it may get. Empty for the source. */
  machines: WorkerStatus[];
}

/** The directories that were last typed, by the key of their site. */
export interface Directories {
  typed: Record<string, string>;
  set: (key: string, path: string) => void;
}

export const sourceKey = "source";
const typingMs = 200;
/** A machine that takes longer to describe a directory gives no hint. */
const inspectMs = 5000;

/** Where a new chat's files come from, and whether it gets a copy of them: the user's choice, or else a default. */
export function useOrigin({ key, worker, machines }: Site, directories: Directories) {
  const { client } = useSource();
  const [sending, setSending] = useStored("sends-project", {} as Record<string, boolean>);
  const [copying, setCopying] = useStored("works-in-copy", {} as Record<string, boolean>);

  const online = machines.filter((machine) => machine.online);
  const isRootless = online.length > 0 && online.every(({ rootless }) => rootless);
  const isSent = worker !== null && (isRootless || (sending[key] ?? false));
  /** Whose directory it is. In a pool that is not known yet. */
  const machine = isSent ? null : worker;
  const pathKey = isSent ? sourceKey : key;
  const typed = directories.typed[pathKey] ?? "";
  const path = typed.trim() || null;
  const choiceKey = `${pathKey} ${path ?? ""}`;

  const canInspect = machine === null || (machine !== undefined && online.length > 0);
  const inspect = async () => {
    if (!canInspect) return null;
    const request = { worker: machine ?? undefined, path: path ?? undefined };
    // Whatever is wrong with the directory, starting the chat will say so.
    return client.inspectDirectory(request, AbortSignal.timeout(inspectMs)).catch(() => null);
  };
  const { value: info } = useLoaded(`${canInspect} ${choiceKey}`, (unwanted) =>
    sleep(systemClock, path ? typingMs : 0, unwanted).then(inspect),
  );

  const isCopyGiven = (found?: DirectoryInfo | null) =>
    isSent || (machine !== undefined && (copying[choiceKey] ?? isGitProject(found)));

  /** What the chat starts from. It does not depend on whether the form has shown the default yet. */
  async function resolve(): Promise<{ cwd?: string; project?: CaptureProject }> {
    const found = info === undefined ? await inspect() : info;
    if (machine === undefined || !isCopyGiven(found)) return { cwd: path ?? undefined };
    if (machine !== null) return { project: { worker: machine, path } };
    // The source's own directory may be a home, which nobody means to send.
    if (path === null && !isGitProject(found))
      throw new Error("Name the project’s directory on the source.");
    return { project: { worker: null, path: found?.path ?? path } };
  }

  return {
    machine,
    typed,
    info,
    isRootless,
    isSent,
    isCopy: isCopyGiven(info),
    setPath: (next: string) => directories.set(pathKey, next),
    setSent: (next: boolean) => setSending({ ...sending, [key]: next }),
    setCopy: (next: boolean) => setCopying({ ...copying, [choiceKey]: next }),
    resolve,
  };
}
export type Origin = ReturnType<typeof useOrigin>;

export function isGitProject(info?: DirectoryInfo | null): boolean {
  return info?.holds === "files" && info.repository !== undefined;
}
