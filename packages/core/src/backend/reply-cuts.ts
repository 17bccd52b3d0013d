/** What a user is told of a reply that the model did not finish. */
export const cutReplies = {
  /** Services report a filter and the model's own refusal in the same way. */
  refused:
    "The reply was stopped by a content filter, or the model refused to go on. Reword the prompt, or pick another model.",
  tooLong: "The reply was cut off at the model's output limit.",
};
export type ReplyCut = keyof typeof cutReplies;

/** What cut a reply short, by the Copilot runtime's `assistant.usage` event, which comes at its end. */
export function cutOf(usage: {
  finishReason?: string;
  interactionType?: string;
}): ReplyCut | undefined {
  // A summary, for one, is made beside the conversation, and is no reply.
  if (/compaction|background|sampling/.test(usage.interactionType ?? "")) return undefined;
  if (usage.finishReason === "content_filter") return "refused";
  return usage.finishReason === "length" ? "tooLong" : undefined;
}
