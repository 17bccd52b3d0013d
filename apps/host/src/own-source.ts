import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import type { Store } from "@farhand/core";
import { createSource, type SourceOptions } from "@farhand/kit";
import { createApi } from "@farhand/server";
import { readAgentFile } from "./agent-file.ts";
import { home } from "./home.ts";

/** A source in this process, and its API. All that it opens is closed with `resources`. */
export async function startSource(
  resources: AsyncDisposableStack,
  options: Partial<SourceOptions> & { store: Store },
) {
  const local = resources.use(
    new CopilotSdkChatClient({ directory: join(home, "local"), logger: options.logger }),
  );
  const source = resources.use(
    await createSource({ local, reloadAgent: readAgentFile, ...options }),
  );
  const token = randomBytes(32).toString("base64url");
  return { source, token, fetch: createApi(source, { token }) };
}
