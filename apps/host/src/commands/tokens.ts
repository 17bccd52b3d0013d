import { FarhandClient } from "@farhand/client";
import { FarhandError, hasCode } from "@farhand/core";
import { isProcessGone } from "@farhand/core/support";
import { connect, type StoreOption } from "../connect.ts";
import { loopbackFetch } from "../fetches.ts";
import { readServeNote } from "../home.ts";
import { minuteOf, print, printList, say } from "../terminal/output.ts";

export async function create(
  name: string,
  options: StoreOption & { readOnly?: boolean },
): Promise<void> {
  await using source = await connect({ ...options, creating: true });
  const token = await source.client.createToken(name, options.readOnly ? "read" : "full");
  await print(`${token}\n`);
  const power = options.readOnly
    ? "can read every chat"
    : "has a shell on the source and its workers";
  say(`Whoever has this token ${power}. It is not shown again.`, "yellow");
}

export async function list(options: StoreOption & { json?: boolean }): Promise<void> {
  await using source = await connect(options);
  await printList(await source.client.tokens(), {
    json: options.json,
    head: ["NAME", "SCOPE", "CREATED"],
    row: ({ name, scope, createdAt }) => [name, scope, minuteOf(createdAt)],
    none: "There are no tokens. Make one with `farhand token create NAME`.",
  });
}

export async function revoke(name: string, options: StoreOption): Promise<void> {
  await using source = await connect(options);
  await source.client.revokeToken(name);
}

export async function link(): Promise<void> {
  const { api } = (await readServeNote()) ?? {};
  if (!api || isProcessGone(api.pid))
    throw new FarhandError("link_down", "No `farhand serve` is running. Start one.");
  const token = api.link.split("#token=")[1] ?? "";
  await new FarhandClient({ url: api.url, token, fetch: loopbackFetch }).me().catch((cause) => {
    if (!hasCode(cause, "unauthorized")) throw cause;
    const message = "The page's token was revoked. Restart `farhand serve` for a new link.";
    throw new FarhandError("unauthorized", message, { cause });
  });
  await print(`${api.link}\n`);
}
