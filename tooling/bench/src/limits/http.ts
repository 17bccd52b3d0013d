import { limits, messageOf } from "@farhand/core";
import { badImports, crowded, endless, mostObjects, nested, words } from "./inputs.ts";
import type { Rig } from "./rig.ts";
import { attempt, MiB } from "./trial.ts";

export async function throughHttp(rig: Rig): Promise<void> {
  const { api, client, agent, newChat } = rig;
  const door = rig.door("HTTP");
  const prompt =
    (text: string, more = {}) =>
    async () =>
      rig.run(await newChat(), { text, ...more });
  const attach = (count: number, bytes: number) => {
    const file = {
      name: "a.txt",
      mimeType: "text/plain",
      data: Buffer.from(words(bytes)).toString("base64"),
    };
    return prompt("Read.", { attachments: Array.from({ length: count }, () => file) });
  };
  const define = (length: number) => () =>
    client.createChat({ agent: { ...agent, instructions: words(length) }, worker: "box" });
  const id = await newChat();
  const post = (body: string | Buffer | AsyncIterable<Uint8Array>) => async () => {
    const headers = { authorization: `Bearer ${api.token}` };
    const init = { method: "POST", headers, body, duplex: "half" } as const;
    const response = await fetch(`${api.url}/v1/chats/${id}/turns`, init);
    if (!response.ok) throw new Error(await response.text());
  };
  const field = (name: string, json: string) => post(`{"text":"a","${name}":${json}}`);

  await attempt(door, "a prompt of 4 MiB", "works", prompt(words(limits.promptLength)));
  await attempt(door, "a prompt of 40 MiB", /over 4 MiB/, prompt(words(40 * MiB)));
  await attempt(door, "20 attachments of 1 MiB", "works", attach(20, MiB));
  await attempt(door, "an attachment of 35 MiB", /20 MiB in all/, attach(1, 35 * MiB));
  await attempt(door, "10,000 attachments", /at most 20/, attach(10_000, 1));
  await attempt(door, "an agent of 1 MiB", "works", define(limits.definitionLength - 500));
  await attempt(door, "an agent of 40 MiB", /over 1 MiB/, define(40 * MiB));
  await attempt(door, "an endless body", /over 48 MiB/, post(endless()));
  const large = Buffer.from(JSON.stringify({ text: words(40 * MiB) }));
  await attempt(door, "30 bodies of 40 MiB at once, each answered", "works", async () => {
    const sent = Array.from({ length: 30 }, () =>
      post(large)().then(() => "it was taken", messageOf),
    );
    const other = (await Promise.all(sent)).find((answer) => !answer.includes("over 4 MiB"));
    if (other) throw new Error(other);
  });
  await attempt(door, "a body nested 10 million deep", /nested more/, field("plan", nested(1e7)));
  await attempt(
    door,
    "a body of 15 million values",
    /\d+ values/,
    field("attachments", crowded(15e6)),
  );
  await attempt(
    door,
    "a body of 125,000 faulty values",
    /not valid/,
    field("attachments", crowded(mostObjects)),
  );
  await attempt(
    door,
    "a tool's result of 8 MiB",
    "works",
    prompt(`produce ${limits.toolResultLength}`),
  );
  await attempt(door, "a tool's result of 100 MiB", /over 8 MiB/, prompt(`produce ${100 * MiB}`));
  await attempt(door, "a tool's input nested 100 deep", "works", prompt("nest 100"));
  await attempt(door, "a tool's input nested 3,000 deep", /not valid JSON/, prompt("nest 3000"));
  await attempt(door, "a tool's input of 99,000 values", "works", prompt("crowd 99000"));
  await attempt(door, "a tool's input of 300,000 values", /Invalid input/, prompt("crowd 300000"));
  for (const [name, refusal, bytes] of badImports)
    await attempt(door, name, refusal, () => client.importChat(bytes()));

  const busy = await newChat();
  await client.send(busy, { text: "stall 1" });
  const queue = (count: number) => async () => {
    const sent = Array.from({ length: count }, () => client.send(busy, { text: "Next." }));
    await Promise.allSettled(sent);
    if ((await client.queue(busy)).length !== limits.queuedPrompts)
      throw new Error("the queue changed");
    await Promise.all(sent);
  };
  await attempt(door, "100 queued prompts", "works", queue(limits.queuedPrompts));
  await attempt(door, "500 more at once", /100 prompts waiting/, queue(500));
}
