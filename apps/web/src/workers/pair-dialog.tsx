import { isLoopback } from "@farhand/core/support";
import { useState } from "react";
import { useSource, useWorkers } from "../state/source.ts";
import { Copyable } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Fold } from "../ui/fold.tsx";
import { fieldOf, Form } from "../ui/form.tsx";
import { useAction } from "../ui/use-action.tsx";

interface Invitation {
  name: string;
  pool: boolean;
  command: string;
  /** The address in it leads nowhere from another machine. */
  isLocal: boolean;
}

export function PairDialog({ onClose }: { onClose: () => void }) {
  const { client, identity } = useSource();
  const [invitation, setInvitation] = useState<Invitation>();
  const { run, busy, failure } = useAction();

  const invite = async (form: FormData) => {
    const [name, address] = [fieldOf(form, "name"), fieldOf(form, "address")];
    const [pool, dials] = [form.has("pool"), form.has("dial")];
    const code = await client.pair(
      name,
      dials ? { dial: address, pool } : { url: address || undefined, pool },
    );
    const url = URL.parse(address || (identity.workerUrl ?? ""));
    const listen = dials ? ` --listen 0.0.0.0:${url?.port || "PORT"}` : "";
    const isLocal = isLoopback(url?.hostname ?? "");
    setInvitation({
      name,
      pool,
      isLocal,
      command: `farhand worker --root .${listen} --join ${code}`,
    });
  };

  return (
    <Dialog title="Pair a worker" onClose={onClose}>
      {invitation ? (
        <Joining {...invitation} onClose={onClose} />
      ) : (
        <Form onSubmit={(form) => run(() => invite(form))}>
          <label>
            Name
            <input
              name="name"
              required
              placeholder="build-box"
              autoCapitalize="none"
              autoComplete="off"
            />
          </label>
          <label className="check">
            <input type="checkbox" name="pool" /> A pool, which any number of workers can join
          </label>
          <Fold summary="Use another address">
            <div className="stack">
              <label>
                Address
                <input
                  name="address"
                  className="mono"
                  placeholder={identity.workerUrl ?? "ws://HOST:PORT"}
                />
              </label>
              <label className="check">
                <input type="checkbox" name="dial" /> It is the worker’s, and the source dials it
              </label>
            </div>
          </Fold>
          {failure}
          <div className="buttons">
            <button className="primary" disabled={busy}>
              Get the command
            </button>
          </div>
        </Form>
      )}
    </Dialog>
  );
}

function Joining({ name, pool, command, isLocal, onClose }: Invitation & { onClose: () => void }) {
  const joined = useWorkers().workers.filter(
    (worker) => worker.online && (pool ? worker.pool : worker.name) === name,
  );
  return (
    <div className="stack">
      <p>
        Run this on {pool ? "each machine" : "that machine"}, in the directory that its agents may
        work in. Keep it secret: it works {pool ? "until it is revoked" : "once, within 15 minutes"}
        .
      </p>
      <Copyable text={command} label="Copy the command" />
      {isLocal && (
        <p className="hint">
          Its address works on the source’s own machine alone. For any other, serve with{" "}
          <code>--listen</code> or <code>--hub</code>.
        </p>
      )}
      <div className="buttons">
        <span className="activity spacer" role="status">
          <span className={`dot ${joined.length > 0 ? "online" : "running"}`} />
          {joined.length > 0
            ? `Online: ${joined.map((worker) => worker.name).join(", ")}`
            : `Waiting for ${name}`}
        </span>
        <button onClick={onClose}>Done</button>
      </div>
    </div>
  );
}
