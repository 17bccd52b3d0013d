import { expect, test } from "vitest";
import { Leaving } from "./leaving.ts";

test("watching turn after turn adds no listeners, and misses no signal between two", async () => {
  const listenersAfterTurn = () => {
    {
      using leaving = new Leaving("chat");
      leaving.handleSignals(() => {});
    }
    return ["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => process.listenerCount(signal));
  };
  const first = listenersAfterTurn();
  expect(listenersAfterTurn()).toEqual(first);

  process.emit("SIGTERM", "SIGTERM");
  using next = new Leaving("chat");
  next.handleSignals(() => {});
  await expect.poll(() => next.signal.reason).toMatchObject({ code: "closed" });
});
