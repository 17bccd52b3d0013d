import { Link } from "wouter";
import { chatLink } from "../chat/use-chat.ts";
import { isGitProject, type Origin, type Site } from "./use-origin.ts";

/** More are hard to compare by eye. */
const mostAttempts = 8;

interface OriginFieldsProps {
  site: Site;
  origin: Origin;
  attempts: number;
  onAttempts: (attempts: number) => void;
}

/** The part of a new chat's form that says which files it works on. */
export function OriginFields({ site, origin, attempts, onAttempts }: OriginFieldsProps) {
  const { machine, isSent, isCopy } = origin;
  return (
    <>
      <div className="new-chat-fields">
        {site.worker !== null && (
          <label>
            Files
            <select
              value={isSent ? "sent" : "there"}
              onChange={({ target }) => origin.setSent(target.value === "sent")}
            >
              <option value="there" disabled={origin.isRootless}>
                On {site.worker ?? "the pool’s worker"}
                {origin.isRootless && ", which has no root"}
              </option>
              <option value="sent">Sent from the source</option>
            </select>
          </label>
        )}
        <label className="directory">
          Directory
          <input
            className="mono"
            spellCheck={false}
            autoCapitalize="none"
            placeholder={placeholderOf(origin)}
            value={origin.typed}
            onChange={({ target }) => origin.setPath(target.value)}
          />
        </label>
      </div>
      {machine !== undefined && (
        <div className="copy-choice row">
          <label className="check">
            <input
              type="checkbox"
              checked={isCopy}
              disabled={isSent}
              onChange={({ target }) => origin.setCopy(target.checked)}
            />
            Work in a copy
          </label>
          {isCopy && (
            <select
              className="quiet"
              aria-label="Attempts"
              value={attempts}
              onChange={({ target }) => onAttempts(Number(target.value))}
            >
              {Array.from({ length: mostAttempts }, (_, index) => (
                <option key={index} value={index + 1}>
                  {index === 0 ? "One attempt" : `${index + 1} attempts`}
                </option>
              ))}
            </select>
          )}
          <small>
            {isCopy
              ? "Your files stay as they are until you apply the result."
              : "The agent edits your files themselves."}
          </small>
        </div>
      )}
      <div role="status">
        <Hint origin={origin} />
      </div>
    </>
  );
}

function placeholderOf({ machine, info, isCopy }: Origin): string {
  if (machine !== null) return "The worker’s root";
  if (!isCopy) return "The source’s own";
  return (isGitProject(info) && info?.path) || "The project’s absolute path";
}

function Hint({ origin }: { origin: Origin }) {
  const { machine, typed, info, isCopy } = origin;
  if (!info) return null;
  const [active, ...others] = info.activeChats;
  if (active && !isCopy) {
    return (
      <p className="hint">
        <Link href={chatLink(active)}>Another chat</Link>
        {others.length > 0 ? ` and ${others.length} more are` : " is"} working there now. Work in a
        copy, so that they do not overwrite one another’s edits.
      </p>
    );
  }
  if (info.holds === "files") return null;
  if (isCopy && info.holds === "absent" && typed)
    return <p className="hint">There is no such directory on {machine ?? "the source"}.</p>;
  if (machine === null || typed) return null;
  return (
    <p className="hint">
      The root of {machine} is empty.{" "}
      <button className="link" onClick={() => origin.setSent(true)}>
        Send a project from the source
      </button>
    </p>
  );
}
