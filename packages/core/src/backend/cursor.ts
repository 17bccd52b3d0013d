import { z } from "zod";

/** A place in the stream of batches that a chat client yields for one chat. */
export const cursorSchema = z.object({
  /** The placement epoch. It rises when the source gives up on a stream and starts another. */
  placement: z.int().nonnegative(),
  /** The `ClientInfo.boot` that the stream belongs to. */
  boot: z.string().max(64),
  /** The batch's number in the stream, from 1. */
  n: z.int().nonnegative(),
});
export type Cursor = z.infer<typeof cursorSchema>;
