import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { offlineEnvironment, startScriptedModel } from "@farhand/harness";
import { openSessionFs, sessionFsConfig } from "@farhand/session-fs";
import { approveAll, CopilotClient, RuntimeConnection } from "@github/copilot-sdk";
import { expect, test } from "vitest";
import { freePort } from "./support/processes.ts";
import { everyStore } from "./support/stores.ts";

test.for(everyStore())(
  "a second client cannot set a provider on a runtime that has sessions on $name",
  async ({ open }) => {
    await using home = await mkdtempDisposable(join(tmpdir(), "farhand-"));
    await using model = await startScriptedModel(() => "Still mine.");
    await using store = await open();
    await using files = await openSessionFs(store, "first", { roots: [home.path] });
    const [port, connectionToken] = [await freePort(), crypto.randomUUID()];
    const sessionFs = sessionFsConfig(home.path);
    await using first = new CopilotClient({
      connection: RuntimeConnection.forTcp({ port, connectionToken }),
      env: { PATH: process.env.PATH, ...offlineEnvironment(home.path) },
      sessionFs,
    });
    const session = await first.createSession({
      model: "scripted",
      provider: { type: "openai", baseUrl: model.url },
      onPermissionRequest: approveAll,
      createSessionFsProvider: () => files,
    });
    await using second = new CopilotClient({
      connection: RuntimeConnection.forUri(`127.0.0.1:${port}`, { connectionToken }),
      sessionFs,
    });

    await expect(second.start()).rejects.toThrow(/provider/i);

    expect((await session.sendAndWait({ prompt: "Whose?" })).data.content).toBe("Still mine.");
  },
);
