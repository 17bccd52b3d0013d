import { systemClock as clock } from "@farhand/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { ToolLease } from "./tool-lease.ts";

test("a lease runs from its asking, so a grant that lay in a buffer is worth nothing", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const asked = [];
  const lease = new ToolLease(({ at }) => asked.push(at), clock);
  const started = vi.fn();
  lease.renew();
  const waiting = lease.wait().then(started);
  await vi.advanceTimersByTimeAsync(11_000);
  lease.granted(asked[0], 10_000);
  await vi.advanceTimersByTimeAsync(0);
  expect(started).not.toHaveBeenCalled();
  lease.granted(asked.at(-1), 10_000);
  await waiting;

  vi.setSystemTime(Date.now() + 10_000);
  const refused = lease.wait();
  lease.end();
  lease.refuse();
  await expect(refused).rejects.toMatchObject({ code: "fenced" });
});
