import type { WorkerStatus } from "@farhand/core";
import type { AgentSummary, ChatSettingsRequest } from "@farhand/core/api";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { ModelDialog } from "../models/model-dialog.tsx";
import type { Draft } from "../state/outbox.ts";
import { useSource, useWorkers } from "../state/source.ts";
import { setApprovalMode, useDraft } from "../state/use-draft.ts";
import { useStored } from "../state/value.ts";
import { Empty } from "../ui/empty.tsx";
import { TopBar } from "../ui/top-bar.tsx";
import { Failure } from "../ui/use-action.tsx";
import { useLoaded } from "../ui/use-loaded.ts";
import { Composer } from "./composer.tsx";
import { chatLink } from "./use-chat.ts";

interface PlaceChoice {
  value: string;
  label: string;
  settings: ChatSettingsRequest;
}

const onSource: PlaceChoice = { value: "source", label: "The source", settings: { worker: null } };

export function NewChat() {
  const { canWrite } = useSource();
  return (
    <div className="screen">
      <TopBar title={canWrite ? "New chat" : "Chats"} />
      {canWrite ? (
        <NewChatForm />
      ) : (
        <Empty title="Choose a chat to follow">
          This token is read-only: it shows every chat as it happens, and changes nothing.
        </Empty>
      )}
    </div>
  );
}

function NewChatForm() {
  const { client, outbox } = useSource();
  const [, navigate] = useLocation();
  const { workers, loaded, connection } = useWorkers();
  const agents = useLoaded(connection.state, () => client.agents());
  const draft = useDraft("new");
  const [last, setLast] = useStored("new-chat", {
    agent: "",
    place: "",
    directories: {} as Record<string, string>,
  });
  const [models, setModels] = useStored("models", {} as Record<string, string>);
  const [isChoosing, setChoosing] = useState(false);
  const [attemptId] = useState(() => crypto.randomUUID());

  const agent = chosenOf(agents.value, last.agent);
  const places = placesOf(workers);
  const place = places.find(({ value }) => value === last.place) ?? places[0] ?? onSource;
  const cwd = last.directories[place.value] ?? "";

  // Another agent, or another machine, may not have that model.
  const modelKeyOf = (name?: string) => `${name} ${place.value}`;
  const modelKey = modelKeyOf(agent?.name);
  const model = models[modelKey] ?? "";
  const { worker, pool } = place.settings;
  const lister = workers.find((one) =>
    pool ? one.online && one.pool === pool.name : one.name === worker,
  );

  const start = async (prompt: Draft) => {
    if (!loaded) throw new Error("The source has not listed its workers yet. Try again.");
    const name = (agent ?? chosenOf(await client.agents(), last.agent))?.name;
    const settings = {
      ...place.settings,
      agent: name,
      model: models[modelKeyOf(name)] || undefined,
      cwd: cwd.trim() || undefined,
    };
    const { id } = await client.createChat(settings, {
      idempotencyKey: await keyOf(attemptId, settings),
    });
    await outbox.add(id, prompt);
    setApprovalMode(id, prompt.approve);
    draft.setApprove("ask");
    navigate(chatLink(id));
  };

  return (
    <div className="new-chat" tabIndex={-1}>
      <div className="column">
        <h2>What needs doing?</h2>
        <p className="faint">
          The chat stays here. The agent’s commands and edits happen on the machine you choose.
        </p>
        <Composer draft={draft} placeholder="Describe the task" takesFocus onSend={start} />
        <div className="new-chat-fields">
          {agent && (
            <label>
              Agent
              <select
                value={agent.name}
                onChange={({ target }) => setLast({ ...last, agent: target.value })}
              >
                {agents.value?.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </label>
          )}
          <label>
            Runs on
            <select
              value={place.value}
              onChange={({ target }) => setLast({ ...last, place: target.value })}
            >
              {places.map(({ value, label }) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          <label>
            Model
            <button
              className="field clip"
              aria-haspopup="dialog"
              disabled={pool && !lister}
              onClick={() => setChoosing(true)}
            >
              {model || (agent?.model ?? "The agent’s own")}
            </button>
          </label>
          <label>
            Directory
            <input
              className="mono"
              spellCheck={false}
              placeholder={place === onSource ? "The source’s own" : "The worker’s root"}
              value={cwd}
              onChange={({ target }) =>
                setLast({
                  ...last,
                  directories: { ...last.directories, [place.value]: target.value },
                })
              }
            />
          </label>
        </div>
        {agent?.description && <p className="faint small">{agent.description}</p>}
        {isChoosing && (
          <ModelDialog
            worker={lister}
            chosen={model}
            onChoose={(choice) => setModels({ ...models, [modelKey]: choice })}
            onClose={() => setChoosing(false)}
          />
        )}
        {agents.error && connection.state === "live" && <Failure message={agents.error} />}
        {agent?.error && <Failure message={agent.error} />}
        {agents.value?.length === 0 && (
          <p className="hint">
            There is no agent yet. Put an agent file, such as <code>coder.yaml</code>, in the{" "}
            <code>agents</code> folder of the source’s data directory.
          </p>
        )}
        {loaded && workers.length === 0 && (
          <p className="hint">
            With no worker, the agent works on the source’s own machine.{" "}
            <Link href="/workers">Pair a worker</Link> to give it another.
          </p>
        )}
      </div>
    </div>
  );
}

function chosenOf(agents: AgentSummary[] = [], name: string): AgentSummary | undefined {
  return (
    agents.find((one) => one.name === name) ?? agents.find((one) => one.isDefault) ?? agents[0]
  );
}

/** The same for a second try with the same settings, so that a lost answer makes no second chat. */
async function keyOf(attemptId: string, settings: ChatSettingsRequest): Promise<string> {
  const bytes = new TextEncoder().encode(attemptId + JSON.stringify(settings));
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}

/** The likeliest first. */
function placesOf(workers: readonly WorkerStatus[]): PlaceChoice[] {
  const choice = ({ name, online }: WorkerStatus) => ({
    value: `worker:${name}`,
    label: online ? name : `${name} (offline)`,
    settings: { worker: name, checkpoints: true },
  });
  const pools = [...new Set(workers.flatMap(({ pool }) => pool ?? []))].map((name) => ({
    value: `pool:${name}`,
    label: `Any in pool ${name}`,
    settings: { pool: { name } },
  }));
  const joined = workers.filter(({ joined }) => joined);
  // An offline worker still comes before the source, where the user may not want commands run.
  return [
    ...joined.toSorted((a, b) => Number(b.online) - Number(a.online)).map(choice),
    ...pools,
    onSource,
  ];
}
