/** One way of running a Copilot chat. */
export interface Contender {
  create(): Promise<Conversation>;
  /** Sets the round trip, and returns how many bytes have crossed its link so far. */
  network(roundTripMs: number): Promise<number>;
}

export interface Conversation {
  /** Resolves when the turn is over, and stored wherever this contender stores it. */
  turn(prompt: string, onText?: () => void): Promise<void>;
  close(): Promise<void>;
  /** Only after `close`. */
  reopen(): Promise<Conversation>;
}

/** The milliseconds from the call of `open` to the turn's first token. The turn then runs to its end. */
export async function timeFirstToken(
  open: () => Promise<Conversation>,
): Promise<{ ms: number; conversation: Conversation }> {
  const start = performance.now();
  const conversation = await open();
  let ms: number | undefined;
  await conversation.turn("text", () => (ms ??= performance.now() - start));
  if (ms === undefined) throw new Error("The turn had no text.");
  return { ms, conversation };
}
