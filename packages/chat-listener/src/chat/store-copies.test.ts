import { expect, test } from "vitest";
import { connect } from "../../test/fixture.ts";

const started = (callId) => ({
  type: "tool.started",
  callId,
  name: "bash",
  kind: "builtin",
  input: {},
  subject: callId,
});
const ended = (callId) => ({ type: "tool.ended", callId, status: "succeeded", output: "" });
const startsACall = (_, { output }) => output.push(started("first"));
const nothing = { placement: 1, committed: null, turns: [] };

test("a store is told what its turn did while a copy, made in that turn, followed it", async () => {
  await using worker = await connect(startsACall);
  const real = worker.open({ epoch: 1 }, { known: nothing });
  const { cursor } = await real.run("one");
  real.session.ack(cursor);
  const known = { placement: 1, committed: cursor, turns: [{ turnId: "one", cursor }] };

  const copy = worker.open({ epoch: 2, n: cursor.n }, { known });
  const rest = copy.next();
  await expect(real.next()).rejects.toMatchObject({ code: "fenced" });
  const end = { type: "turn.ended", turnId: "one", status: "completed" };
  for (const event of [ended("first"), started("second"), ended("second"), end])
    worker.sessions[0].output.push(event);
  copy.session.ack((await rest).cursor);
  await copy.session.close();
  await expect
    .poll(() => {
      for (const { fire } of worker.timers) fire();
      return worker.sessions[0].closed;
    })
    .toBe(true);

  expect(await worker.client.forget("chat", 2, undefined, known)).toMatchObject([
    { status: "completed", calls: [{ subject: "first" }, { subject: "second" }] },
  ]);
});

test("a turn is kept from a store that lacks it, unless its own source kept no account of turns", async () => {
  await using worker = await connect(startsACall);
  await worker.open({ key: "accounted" }, { known: nothing }).run("one");
  await worker.open({ key: "unaccounted" }).run("one");

  const forget = (key) => worker.client.forget(key, 2, undefined, nothing);
  await expect(forget("accounted")).rejects.toMatchObject({ code: "conflict" });
  await forget("unaccounted");
  expect(worker.sessions.map(({ closed }) => closed)).toEqual([false, true]);
});

test("a running turn is kept from a copy that has since gone on with the chat elsewhere", async () => {
  await using worker = await connect(startsACall);
  await worker.open({}, { known: nothing }).run("one");

  const known = { placement: 2, committed: { placement: 2, boot: "elsewhere", n: 5 }, turns: [] };
  await expect(worker.client.forget("chat", 2, undefined, known)).rejects.toMatchObject({
    code: "conflict",
  });
  expect(worker.sessions[0].closed).toBe(false);
});
