import { expect, test } from "vitest";
import { startApi } from "./support/api.ts";
import { stalled } from "./support/replies.ts";

test("settings that are refused as they open a chat do not fail another caller's prompt", async () => {
  await using served = await startApi({}, {}, () => "Seen.");
  const { chats } = served.source;
  const { id } = await served.client.createChat();

  const [refused, ran] = await Promise.allSettled([
    chats.use(id, () => {}, { worker: "unknown" }),
    chats.use(id, (chat) => chat.run("Hello.")),
  ]);

  expect(refused).toMatchObject({ reason: { code: "not_found" } });
  expect(ran).toMatchObject({ value: { status: "completed", text: "Seen." } });
});

test("a prompt that is sent again while it runs is not queued, however many came since", async () => {
  await using served = await startApi({}, {}, () => stalled("Working."));
  const { client } = served;
  const { id } = await client.createChat();
  const first = await client.send(id, { id: "first", text: "Hello." });
  for (let count = 0; count < 40; count++) await client.send(id, { text: "More." });

  for (const steer of [false, true])
    expect(await client.send(id, { id: "first", text: "Hello.", steer })).toEqual(first);

  expect(await client.queue(id)).toHaveLength(40);
  const events = await Array.fromAsync(client.history(id));
  expect(events.map(({ type }) => type)).not.toContain("turn.steered");
});
