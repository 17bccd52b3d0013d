import type { ApprovalAnswer, EventOf } from "@farhand/core";
import { setupKind } from "@farhand/core/workdirs";
import { useLayoutEffect, useRef, useState } from "react";
import { useSource } from "../state/source.ts";
import { Diff } from "../text/diff.tsx";
import { LongText } from "../text/long-text.tsx";
import { hasInvisible, Revealed, RevealsAll } from "../text/revealed.tsx";
import { fieldOf, Form } from "../ui/form.tsx";
import { legendOf, useKey } from "../ui/keys.ts";
import { Place } from "../ui/place.tsx";
import { useAnswer } from "./use-answer.ts";

interface ApprovalProps {
  label: string;
  request: EventOf<"approval.requested">;
  /** Where the call would run. */
  worker: string | null;
  /** How many more requests wait behind this one. */
  more: number;
  hasKeys: boolean;
}

/** What is asked, and what "always" would grant. Any yes to a set-up is remembered. */
const wording = new Map([
  [setupKind, ["Run the project’s set-up"]],
  ["shell", ["Run this command", "this command"]],
  ["write", ["Write this file", "writes to this file"]],
  ["read", ["Read this path", "this path"]],
  ["url", ["Fetch this address", "this address"]],
  ["tool", ["Call this tool", "this tool, with any input"]],
]);

export function Approval({ label, request, worker, more, hasKeys }: ApprovalProps) {
  const { client, canWrite } = useSource();
  const { chatId, kind, subject, detail = "", requestId } = request;
  const [ask, grant] = wording.get(kind) ?? [`Allow ${kind}`, "this"];
  const isSetup = kind === setupKind;
  const { give, disabled, failure } = useAnswer();
  const body = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useLayoutEffect(() => {
    const element = body.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => {
      setOverflows(element.scrollHeight > element.clientHeight + 1);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const answer = (given: ApprovalAnswer) => give(() => client.answer(chatId, requestId, given));
  const deny = (form: FormData) =>
    answer({ approved: false, feedback: fieldOf(form, "feedback") || undefined });
  const approveIfShown = () => {
    // On a narrow screen, the side panel hides the chat.
    if (body.current?.checkVisibility({ visibilityProperty: true })) answer({ approved: true });
  };
  useKey("approve", hasKeys && canWrite && !disabled && approveIfShown);

  return (
    <section className="request" aria-label={label}>
      <h2>
        {ask} on <Place worker={worker} />
        {more > 0 && <small>{more} more after this</small>}
      </h2>
      <div ref={body} className="request-body mono box" tabIndex={0}>
        <RevealsAll value>
          <div className="request-subject">
            <LongText text={subject} language={kind === "shell" || isSetup ? "bash" : undefined} />
          </div>
          {detail && kind === "write" && <Diff patch={detail} path={subject} />}
          {detail && kind !== "write" && !isSetup && (
            <div className="request-subject">
              <LongText text={detail} language="json" />
            </div>
          )}
        </RevealsAll>
      </div>
      {isSetup && (
        <p>
          <Revealed text={detail} />
        </p>
      )}
      {overflows && <p className="warn">There is more than fits. Scroll to read all of it.</p>}
      {hasInvisible(subject + detail) && (
        <p className="bad">This has hidden characters. Each is shown as its code, in red.</p>
      )}
      {failure}
      {canWrite ? (
        <Form className="request-buttons" onSubmit={deny}>
          <button
            type="button"
            className="primary"
            title={legendOf("approve")}
            disabled={disabled}
            onClick={() => answer({ approved: true })}
          >
            Approve
          </button>
          {grant && (
            <button
              type="button"
              title={`Approve ${grant} for the rest of the chat`}
              disabled={disabled}
              onClick={() => answer({ approved: true, always: true })}
            >
              Always in this chat
            </button>
          )}
          {!isSetup && (
            <input
              name="feedback"
              aria-label="What to do instead"
              placeholder="Or say what to do instead"
            />
          )}
          <button disabled={disabled}>{isSetup ? "Go on without it" : "Deny"}</button>
        </Form>
      ) : (
        <p className="faint">Waiting for someone with full access to answer.</p>
      )}
    </section>
  );
}
