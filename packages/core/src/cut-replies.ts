/** What a user is told of a reply that the model did not finish, on every back end. */
export const cutReplies = {
  /** Services report a filter and the model's own refusal in the same way. */
  refused:
    "The reply was stopped by a content filter, or the model refused to go on. Reword the prompt, or pick another model.",
  tooLong: "The reply was cut off at the model's output limit.",
};
