import type { WorkerStatus } from "@farhand/core";
import type { AgentSummary, ChatSettingsRequest } from "@farhand/core/api";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { ModelDialog } from "../models/model-dialog.tsx";
import { OriginFields } from "../projects/origin-fields.tsx";
import { attemptsLink } from "../projects/project-facts.tsx";
import { sourceKey, useOrigin } from "../projects/use-origin.ts";
import { useStart } from "../projects/use-start.ts";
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

const onSource: PlaceChoice = { value: sourceKey, label: "The source", settings: { worker: null } };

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
  const [attempts, setAttempts] = useState(1);
  const starter = useStart();

  const agent = chosenOf(agents.value, last.agent);
  const places = placesOf(workers);
  const place = places.find(({ value }) => value === last.place) ?? places[0] ?? onSource;

  // Another agent, or another machine, may not have that model.
  const modelKeyOf = (name?: string) => `${name} ${place.value}`;
  const modelKey = modelKeyOf(agent?.name);
  const model = models[modelKey] ?? "";
  const { worker, pool } = place.settings;
  const machines = workers.filter((one) => (pool ? one.pool === pool.name : one.name === worker));
  const lister = machines.find((one) => !pool || one.online);
  const site = { key: place.value, worker, machines };
  const origin = useOrigin(site, {
    typed: last.directories,
    set: (key, path) => setLast({ ...last, directories: { ...last.directories, [key]: path } }),
  });

  const start = async (prompt: Draft) => {
    if (!loaded) throw new Error("The source has not listed its workers yet. Try again.");
    const name = (agent ?? chosenOf(await client.agents(), last.agent))?.name;
    const { cwd, project } = await origin.resolve();
    const settings = {
      ...place.settings,
      agent: name,
      model: models[modelKeyOf(name)] || undefined,
      cwd,
    };
    const { ids, group } = await starter.start(settings, project, attempts);
    for (const id of ids) {
      await outbox.add(id, prompt);
      setApprovalMode(id, prompt.approve);
    }
    draft.setApprove("ask");
    navigate(group ? attemptsLink(group) : chatLink(ids[0] ?? ""));
  };

  return (
    <div className="new-chat" tabIndex={-1}>
      <div className="column">
        <h2>What needs doing?</h2>
        <p className="faint">
          The chat stays here. The agent’s commands and edits happen on the machine you choose.
        </p>
        <Composer draft={draft} placeholder="Describe the task" takesFocus onSend={start} />
        <div role="status" className="activity">
          {starter.progress && (
            <>
              <span className="spinner" />
              {starter.progress}
              <button className="link" onClick={starter.cancel}>
                Cancel
              </button>
            </>
          )}
        </div>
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
        </div>
        <OriginFields site={site} origin={origin} attempts={attempts} onAttempts={setAttempts} />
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
