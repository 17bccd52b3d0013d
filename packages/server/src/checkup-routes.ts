import { chatCheckSchema, type Finding, findingsSchema } from "@farhand/core/api";
import { resolveAgent } from "./agents.ts";
import type { AgentCatalog, ApiSource } from "./api-source.ts";
import { type Route, route } from "./route.ts";

/** What `farhand doctor` asks of a source. A broken hop is a finding, and no error. */
export function checkupRoutes(source: ApiSource, agents: AgentCatalog): Route[] {
  // Any token may ask, and a check dials every hub and offline worker. So callers share the one that runs.
  let running: Promise<Finding[]> | undefined;
  const check = () => (running ??= source.check().finally(() => (running = undefined)));
  return [
    route("GET /checkup", {
      name: "checkSource",
      summary: "Tries the store, the hubs, and the offline workers that the source dials",
    }).json(findingsSchema, async () => ({ findings: await check() })),

    route("POST /checkup", {
      name: "checkChat",
      summary: "Tries a chat's worker, runtime, sign-in and model, and stores nothing",
      body: chatCheckSchema,
    }).json(findingsSchema, async ({ body }) => {
      const { agent } = await resolveAgent(agents, body.agent);
      return { findings: await source.checkChat({ ...body, agent }) };
    }),
  ];
}
