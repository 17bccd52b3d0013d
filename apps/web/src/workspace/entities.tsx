import type { Entity } from "@farhand/core/api";
import { useState } from "react";
import { Link } from "wouter";
import { chatLink } from "../chat/use-chat.ts";
import { firstWords } from "../text/format.ts";
import { JsonText, LongText } from "../text/long-text.tsx";
import { Markdown } from "../text/markdown.tsx";

const atOnce = 200;
const titleOf = ({ entityId, data }: Entity) => firstWords(data.title || data.name || entityId);

export function EntityList(props: { entities: readonly Entity[]; onOpen: (it: Entity) => void }) {
  const [search, setSearch] = useState("");
  const pathOf = (entity: Entity) => entity.data.name ?? titleOf(entity);
  const found = props.entities
    .filter(({ data }) =>
      [data.title, data.name, data["entity-types"]]
        .join()
        .toLowerCase()
        .includes(search.toLowerCase()),
    )
    .toSorted((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1));
  return (
    <div className="sheet">
      <input
        type="search"
        aria-label="Search the entities"
        placeholder="Search by title, name or type"
        onChange={({ target }) => setSearch(target.value)}
      />
      <ul className="entities" aria-label="Entities">
        {found.slice(0, atOnce).map((entity) => (
          <li key={entity.entityId}>
            <button className="quiet" onClick={() => props.onOpen(entity)}>
              <span className="clip">{titleOf(entity)}</span>
              <span className="clip mono faint spacer">
                {entity.data.title && entity.data.name}
              </span>
              <span className="clip faint">{entity.data["entity-types"]?.join(", ")}</span>
            </button>
          </li>
        ))}
      </ul>
      {found.length > atOnce && (
        <p className="faint">Search to see the other {found.length - atOnce}.</p>
      )}
    </div>
  );
}

export function EntityView({ entity }: { entity: Entity }) {
  const { title: _, name, "entity-types": types = [], ...fields } = entity.data;
  return (
    <article className="sheet entity" tabIndex={0}>
      <header>
        <h2>{titleOf(entity)}</h2>
        <span className="faint small">{[name, ...types].filter(Boolean).join(" · ")}</span>
      </header>
      <Field value={fields} budget={300} />
      <p className="faint small">
        {firstWords(entity.comment)} · {new Date(entity.modifiedTime).toLocaleString()}
        {entity.chatId && (
          <>
            {" · "}
            <Link href={chatLink(entity.chatId)}>From this chat</Link>
          </>
        )}
      </p>
    </article>
  );
}

/** JSON laid out for reading, in at most `budget` parts. What has more is shown as it is written. */
function Field({ value, budget }: { value: unknown; budget: number }) {
  if (typeof value === "string") {
    return value.includes("\n") ? <Markdown text={value} /> : <LongText text={value} />;
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value);
  const share = budget / entries.length - 1;
  if (share < 0) return <JsonText value={value} />;
  return Array.isArray(value) ? (
    <ul className="items">
      {entries.map(([key, item]) => (
        <li key={key}>
          <Field value={item} budget={share} />
        </li>
      ))}
    </ul>
  ) : (
    <dl className="fields">
      {entries.map(([key, item]) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd>
            <Field value={item} budget={share} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
