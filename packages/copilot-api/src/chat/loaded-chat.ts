import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  allowedEnvironment,
  type BatchQueue,
  builtinToolsOf,
  type Clock,
  type Environment,
  fileNameOf,
  type FunctionTool,
  functionToolsFor,
  isImage,
  type Logger,
  type OpenRequest,
  type OwnerLimits,
  type PromptCommand,
  type ToolSpec,
  withNotes,
} from "@farhand/core";
import type { GitHubAuth } from "@farhand/github-auth";
import { connectMcp, type McpPolicy } from "@farhand/mcp";
import { openChatReplica, WorkspaceVolume, writeChanges } from "@farhand/session-fs";
import { pathPolicyOf, resolveWorkdir } from "@farhand/workdirs";
import { compileTrust, mcpServersOf, narrowTrust, type TrustCheck } from "@farhand/topology";
import type { Builtin, Place } from "../tools/builtin.ts";
import { fileTools } from "../tools/files.ts";
import { searchTools } from "../tools/search.ts";
import { shellTool } from "../tools/shell.ts";
import { History, type UserEntry } from "./history.ts";

export interface Owner extends OwnerLimits {
  /** The MCP servers that an agent may name or start. By default it may start none. */
  mcp?: McpPolicy;
  /** Variables for the shell and MCP servers, beyond the few that are inherited. */
  env?: Environment;
  auth?: GitHubAuth;
  logger?: Logger;
}

export interface LoadOptions {
  request: OpenRequest;
  output: BatchQueue;
  paths: { cache: string; spill: string };
  owner: Owner;
  clock: Clock;
  signal: AbortSignal;
}

/** A chat while it is in memory. */
export interface LoadedChat extends AsyncDisposable {
  history: History;
  place: Place;
  /** One with neither `plan` nor `call` runs on the source. */
  tools: ReadonlyMap<string, ToolSpec | FunctionTool | Builtin>;
  denialOf: TrustCheck;
  /** Set once its cache has failed, after which it must be loaded again. */
  broken: boolean;
  quotaWarned: boolean;
  /** Stores a prompt's attachments. */
  entryFor(prompt: PromptCommand): Promise<UserEntry>;
  /** Resolves once the history so far is committed, or the source is known to be away. */
  committed(signal: AbortSignal): Promise<void>;
}

export async function loadChat(options: LoadOptions): Promise<LoadedChat> {
  const { request, output, paths, owner, clock, signal } = options;
  const { definition, sourceTools, trust } = request.setup;
  const { spill } = paths;
  const functionTools = functionToolsFor(definition, owner.tools ?? []);
  const denialOf = compileTrust(narrowTrust(trust, owner.trust));
  const reach = pathPolicyOf(await resolveWorkdir(request.setup.cwd, owner), spill);
  const { cwd } = reach;
  const env = { ...allowedEnvironment(process.env), ...owner.env };
  const place = { ...reach, env, clock, disk: new WorkspaceVolume(reach.roots) };

  await using undo = new AsyncDisposableStack();
  const servers = mcpServersOf(definition, "worker");
  const { mcp: policy, logger } = owner;
  const mcp = undo.use(await connectMcp(servers, { policy, cwd, env, signal, logger }));
  const lists = builtinToolsOf(definition);
  const builtins = [shellTool, ...fileTools, ...searchTools].filter(
    ({ name }) =>
      (lists?.["available-tools"]?.includes(name) ?? true) &&
      !lists?.["excluded-tools"]?.includes(name),
  );
  const tools = [...builtins, ...mcp.tools, ...functionTools.values(), ...sourceTools];

  await mkdir(spill, { recursive: true, mode: 0o700 });
  let broken = false;
  const onFailure = () => (broken = true);
  const { replica, version } = await openChatReplica({
    ...options,
    directory: paths.cache,
    onFailure,
  });
  undo.use(replica);
  // Attachments are among the session's files, so that they follow the chat to another machine.
  for (const { path, size } of replica.entries.values()) {
    const name = /^files\/([^/]+)$/.exec(path)?.[1];
    if (name) await writeFile(join(spill, name), await replica.read(path, 0, size));
  }
  const history = await History.open(replica, request.stored);

  const owned = undo.move();
  return {
    history,
    place,
    tools: new Map(tools.map((tool) => [tool.name, tool])),
    denialOf,
    get broken() {
      return broken;
    },
    quotaWarned: false,
    async entryFor({ text, notes, attachments = [] }) {
      const files: string[] = [];
      for (const attachment of attachments.filter((one) => !isImage(one))) {
        const name = fileNameOf(attachment);
        const bytes = Buffer.from(attachment.data, "base64");
        await writeFile(join(spill, name), bytes);
        await replica.apply(writeChanges(`files/${name}`, 0, bytes));
        files.push(name);
      }
      const images = attachments.filter(isImage).map(({ mimeType, data }) => ({ mimeType, data }));
      return { type: "user", text: withNotes(text, notes), images, files };
    },
    async committed(ended) {
      const over = new AbortController();
      const either = AbortSignal.any([ended, over.signal]);
      const away = request.whenSourceAway?.(either);
      await Promise.race([output.filesCommitted(either), ...(away ? [away] : [])]).finally(() =>
        over.abort(),
      );
    },
    async [Symbol.asyncDispose]() {
      await replica.close(version());
      await owned.disposeAsync();
    },
  };
}
