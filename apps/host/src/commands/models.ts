import { connect, type StoreOption } from "../connect.ts";
import { excerpt, jsonLine, print, say, table } from "../terminal/output.ts";

export async function models(
  options: StoreOption & { worker?: string; verify?: boolean; json?: boolean },
): Promise<void> {
  const worker = options.worker === "." ? undefined : options.worker;
  await using source = await connect({ ...options, creating: !worker }, async () =>
    worker ? [worker] : [],
  );
  const lists = await source.client.models({ worker, verify: options.verify });
  const rows = lists.flatMap(({ backend, models: found = [] }) =>
    found.map(({ choice, name = "", verdict = "" }) => [
      excerpt(choice),
      backend,
      excerpt(name),
      verdict,
    ]),
  );
  if (rows.length === 0) process.exitCode = 1;
  if (options.json) return print(jsonLine(lists));
  const head = ["MODEL", "BACK END", "NAME", rows.some((row) => row[3]) ? "TRIED" : ""];
  if (rows.length > 0) await print(table([head, ...rows]));
  for (const { backend, models: found, error } of lists)
    if (!found?.length) say(`${backend}: ${error?.message ?? "It lists no models."}`, "yellow");
  if (rows.length > 0) say("Use one with: farhand run --model MODEL PROMPT");
}
