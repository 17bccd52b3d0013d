import { viewOfWorker } from "@farhand/client";
import type { WorkerStatus } from "@farhand/core";
import { Plus, Unlink } from "lucide-react";
import { useState } from "react";
import { useSource, useWorkers } from "../state/source.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Empty } from "../ui/empty.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Place } from "../ui/place.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { PairDialog } from "./pair-dialog.tsx";

export function WorkersScreen() {
  const { client, canWrite } = useSource();
  const { workers, loaded, connection } = useWorkers();
  const [isPairing, setPairing] = useState(false);
  const [leaving, setLeaving] = useState<string>();
  return (
    <div className="screen">
      <TopBar title="Workers">
        {canWrite && (
          <button className="primary" onClick={() => setPairing(true)}>
            <Plus /> Pair a worker
          </button>
        )}
      </TopBar>
      {loaded && workers.length === 0 ? (
        <Empty title="No workers yet">
          A worker is another machine on which an agent’s commands and edits happen, while the chat
          stays here. Pairing one takes a single command on that machine.
        </Empty>
      ) : (
        <div className="sheet" tabIndex={0}>
          <ul className="workers box" aria-label="Workers">
            {workers.map((worker) => (
              <li key={worker.name}>
                <Worker worker={worker} isKnown={connection.state !== "reconnecting"} />
                {canWrite && (
                  <IconButton
                    icon={Unlink}
                    label={`Unpair ${worker.name}`}
                    onClick={() => setLeaving(worker.name)}
                  />
                )}
              </li>
            ))}
          </ul>
        </div>
      )}
      {isPairing && <PairDialog onClose={() => setPairing(false)} />}
      {leaving && (
        <FormDialog
          title={`Unpair ${leaving}?`}
          verb="Unpair"
          danger
          action={() => client.unpair(leaving)}
          onClose={() => setLeaving(undefined)}
        >
          <p>It is cut off at once, and needs a new code to come back. Its chats stay here.</p>
        </FormDialog>
      )}
    </div>
  );
}

const dots = {
  online: "online",
  draining: "waiting",
  offline: "failed",
  "other version": "failed",
  "not joined yet": "",
};

function Worker({ worker, isKnown }: { worker: WorkerStatus; isKnown: boolean }) {
  const { name, pool, running = 0, capacity, latencyMs } = worker;
  const { state, labels, route } = viewOfWorker(worker);
  const isLinked = isKnown && worker.online;
  return (
    <>
      <div className="worker-name">
        <Place worker={name} />
        <span className="faint small">
          {[pool && `pool ${pool}`, ...labels, route].filter(Boolean).join(" · ")}
        </span>
        {isKnown && worker.mismatch && <span className="small">{worker.mismatch}</span>}
      </div>
      <div className="worker-facts">
        <span>
          <span className={`dot ${isKnown ? dots[state] : ""}`} />{" "}
          {isKnown ? state.replace(/^./, (first) => first.toUpperCase()) : "Unknown"}
        </span>
        <span>
          {isLinked && capacity && (
            <>
              <meter aria-label="Load" value={running} max={capacity} /> {running} of {capacity}{" "}
              turns
            </>
          )}
        </span>
        <span title="Round trip">
          {isLinked && latencyMs !== undefined && `${Math.max(1, Math.round(latencyMs))} ms`}
        </span>
      </div>
    </>
  );
}
