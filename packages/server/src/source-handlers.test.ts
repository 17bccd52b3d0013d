import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createApi } from "./api.ts";

test("callers share the check-up that is running, and no finished one", async () => {
  const checking = Promise.withResolvers();
  const check = vi.fn().mockReturnValueOnce(checking.promise).mockResolvedValue([]);
  const token = "t".repeat(16);
  const api = createApi({ check, chats: {} }, { token });
  const headers = { authorization: `Bearer ${token}` };
  const ask = async () =>
    (await api(new Request("http://localhost/v1/checkup", { headers }))).status;

  const together = Promise.all([ask(), ask(), ask()]);
  await setImmediate();
  checking.reject(new Error("It failed."));
  expect(await together).toEqual([500, 500, 500]);
  expect(await ask()).toBe(200);
  expect(check).toHaveBeenCalledTimes(2);
});
