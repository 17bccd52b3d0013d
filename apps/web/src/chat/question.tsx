import type { EventOf } from "@farhand/core";
import { useSource } from "../state/source.ts";
import { LongText } from "../text/long-text.tsx";
import { Revealed } from "../text/revealed.tsx";
import { fieldOf, Form } from "../ui/form.tsx";
import { useAnswer } from "./use-answer.ts";

export function QuestionCard({
  label,
  question,
}: {
  label: string;
  question: EventOf<"question.asked">;
}) {
  const { client, canWrite } = useSource();
  const { give, disabled, failure } = useAnswer();
  const reply = (text: string) => give(() => client.reply(question.chatId, question.callId, text));
  return (
    <section className="request" aria-label={label}>
      <h2>The agent asks</h2>
      <div className="question" tabIndex={0}>
        <LongText text={question.question} />
        <ul className="choices">
          {question.choices.map((choice, index) => (
            <li key={index}>
              {canWrite ? (
                <button disabled={disabled} onClick={() => reply(choice)}>
                  <Revealed text={choice} />
                </button>
              ) : (
                <Revealed text={choice} />
              )}
            </li>
          ))}
        </ul>
      </div>
      {failure}
      {canWrite && (question.allowFreeform || question.choices.length === 0) && (
        <Form className="request-buttons" onSubmit={(form) => reply(fieldOf(form, "reply"))}>
          <input
            name="reply"
            required
            aria-label="Your reply"
            placeholder="Reply in your own words"
          />
          <button disabled={disabled}>Reply</button>
        </Form>
      )}
    </section>
  );
}
