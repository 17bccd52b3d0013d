import { join } from "node:path";
import { type Chat, instructionsOf } from "@farhand/backend";
import { WorkspaceVolume } from "@farhand/session-fs";
import { mayHoldSecret } from "@farhand/workdirs";

const guideFiles = ["AGENTS.md", ".github/copilot-instructions.md"];
const guideBytes = 64 * 1024;

export async function systemPrompt({ definition, paths, clock }: Chat): Promise<string> {
  const { cwd } = paths;
  // Nobody approves these reads, so a link does not lead to the rest of the roots, nor to a secret.
  const disk = new WorkspaceVolume([cwd]);
  const guides = guideFiles.map(async (name) => {
    const file = await disk.read(join(cwd, name), 0, guideBytes).catch(() => undefined);
    if (!file || (await mayHoldSecret(join(cwd, name), paths))) return "";
    const rest = file.byteLength > guideBytes ? "\n[The file goes on.]" : "";
    return `From the project's ${name}:\n\n${new TextDecoder().decode(file.content)}${rest}`;
  });
  const today = new Date(clock.now()).toISOString().slice(0, 10);
  return [
    "You are a coding agent. Use your tools to find things out and to do what the user asks. Read a file before you change it, check your work, and say plainly what you did and did not do. Text in system_notification tags comes from the program that runs you.",
    `Working directory: ${cwd}\nPlatform: ${process.platform}\nDate: ${today}`,
    ...(await Promise.all(guides)),
    instructionsOf(definition),
  ]
    .filter(Boolean)
    .join("\n\n");
}
