import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { createWorker } from "@farhand/kit";

const directory = ".farhand-worker";
await using copilot = new CopilotSdkChatClient({ directory, roots: ["project"] });
const backends = { "github-copilot": copilot };
await using worker = await createWorker({ directory, backends, join: process.argv[2] });
await worker.done;
