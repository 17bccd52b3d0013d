import { hasCode } from "@farhand/core";
import type { CaptureProject, NewChatRequest } from "@farhand/core/api";
import type { Capture } from "@farhand/core/workdirs";
import { useEffect, useRef, useState } from "react";
import { useSource } from "../state/source.ts";
import { heedWarning } from "./heed-warning.ts";

/** What a second try keeps of one whose answer was lost, so that it makes no second chat. */
interface Try {
  request: string;
  id: string;
  capture?: Capture;
}

/** Makes a new chat; or with a project, one for each attempt, all from one snapshot. */
export function useStart() {
  const { client } = useSource();
  const [progress, setProgress] = useState<string>();
  const lost = useRef<Try>(undefined);
  const capturing = useRef<AbortController>(undefined);
  const cancel = () => capturing.current?.abort(new Error("Cancelled. No chat was started."));
  useEffect(() => cancel, []);

  async function capture(project: CaptureProject): Promise<Capture> {
    const stop = (capturing.current = new AbortController());
    setProgress("Taking a snapshot of the project…");
    try {
      const options = { signal: stop.signal, onProgress: setProgress };
      const taken = await heedWarning(project, "send again", (acceptedWarning) =>
        client.captureProject({ ...project, acceptedWarning }, options),
      );
      stop.signal.throwIfAborted();
      return taken;
    } finally {
      setProgress(undefined);
    }
  }

  /** `group` is set if there are several attempts. */
  async function start(settings: NewChatRequest, project?: CaptureProject, attempts = 1) {
    const request = JSON.stringify([settings, project, attempts]);
    const now: Try =
      lost.current?.request === request ? lost.current : { request, id: crypto.randomUUID() };
    lost.current = undefined;
    const group = project && attempts > 1 ? now.id : undefined;
    const ids: string[] = [];
    try {
      if (project) now.capture ??= await capture(project);
      for (let number = 1; number <= (group ? attempts : 1); number++) {
        const attempt = group ? { group, number, of: attempts } : undefined;
        const { id } = await client.createChat(
          { ...settings, project: now.capture, attempt },
          { idempotencyKey: `${now.id}-${number}` },
        );
        ids.push(id);
      }
      return { ids, group };
    } catch (error) {
      if (hasCode(error, "link_down", "store_unavailable", "closed")) lost.current = now;
      else await Promise.allSettled(ids.map((id) => client.removeChat(id)));
      throw error;
    }
  }

  return { start, progress, cancel };
}
