import { resolve } from "node:path";
import type { CaptureOptions, CommandOptions } from "@farhand/client";
import { type ChatDetail, FarhandError, hasCode } from "@farhand/core";
import type { NewChatRequest } from "@farhand/core/api";
import { describePool } from "@farhand/core/chat";
import type { Attempt } from "@farhand/core/workdirs";
import { type ChatSettings, withSettings } from "../chat-settings.ts";
import { checkWorker, type Connection, membersOf } from "../connect.ts";
import { onInterrupt } from "../signals.ts";
import { captureProject, type ProjectPlace } from "./capture.ts";
import { repositoryAround } from "./here.ts";

interface NewChatsOptions extends CaptureOptions {
  /** Told that a project is sent although none was named. */
  onNote: (text: string) => void;
}

type Origin = Pick<NewChatRequest, "project" | "worker" | "cwd">;

/** Makes chats with one set of settings. All of them, and each second try, start from one snapshot. */
export class NewChats {
  readonly #source: Connection;
  readonly #settings: ChatSettings;
  readonly #options: NewChatsOptions;
  #origin?: Promise<Origin>;

  constructor(source: Connection, settings: ChatSettings, options: NewChatsOptions) {
    this.#source = source;
    this.#settings = settings;
    this.#options = options;
  }

  async create({ attempt, ...options }: CommandOptions & { attempt?: Attempt } = {}) {
    const create = (origin: Origin): Promise<ChatDetail> =>
      withSettings(this.#settings, undefined, (request) =>
        this.#source.client.createChat({ ...request, ...origin, attempt }, options),
      );
    try {
      return await create(await this.#once(() => this.#choose(attempt !== undefined)));
    } catch (error) {
      // Only the source knows which worker the chat gets, and it has asked that one anyway.
      const isRootless = hasCode(error, "forbidden") && error.reason === "no_root";
      if (!isRootless || this.#settings.cwd !== undefined) throw error;
      this.#origin = undefined;
      return create(await this.#once(() => this.#sendCurrent("The worker has no root")));
    }
  }

  #once(find: () => Promise<Origin>): Promise<Origin> {
    return (this.#origin ??= find().catch((error: unknown) => {
      this.#origin = undefined;
      throw error;
    }));
  }

  async #choose(needsCopy: boolean): Promise<Origin> {
    const { project, worktree, worker = null, pool, cwd, sourceCwd = "." } = this.#settings;
    if (project !== undefined) return this.#send(resolve(sourceCwd, project));
    if (worktree) {
      const isHere = worker === null && !this.#source.remote;
      const place = isHere ? resolve(sourceCwd, cwd ?? ".") : { worker, path: cwd ?? null };
      return { ...(await this.#send(place)), worker, cwd: undefined };
    }
    if (needsCopy) return this.#sendCurrent("Each attempt needs a directory of its own");
    if (!pool || cwd !== undefined) return {};
    const members = await membersOf(this.#source, pool);
    const isRootless = members.length > 0 && members.every(({ rootless }) => rootless);
    return isRootless ? this.#sendCurrent(`No worker of ${describePool(pool)} has a root`) : {};
  }

  /** A directory that is no repository may hold anything, so it is sent only if the user names it. */
  async #sendCurrent(why: string): Promise<Origin> {
    const here = resolve(this.#settings.sourceCwd ?? ".");
    const repository = repositoryAround(here);
    if (repository === undefined) {
      const message = `${why}, and ${here} is in no git repository. Name the directory to copy, with --project DIR.`;
      throw new FarhandError("invalid_input", message);
    }
    this.#options.onNote(`${why}, so the work is done in a copy of ${repository}.`);
    return this.#send(here);
  }

  async #send(place: ProjectPlace): Promise<Origin> {
    const failed = new AbortController();
    const signal = AbortSignal.any([failed.signal, this.#options.signal ?? failed.signal]);
    // A misspelt worker should not wait for a large project to be stored.
    checkWorker(this.#source.client, this.#settings.worker).catch((error: unknown) => {
      if (hasCode(error, "not_found")) failed.abort(error);
    });
    using _ = onInterrupt(() =>
      failed.abort(new FarhandError("closed", "Stopped. No chat was made.")),
    );
    const project = await captureProject(this.#source, place, { ...this.#options, signal }).finally(
      () => signal.throwIfAborted(),
    );
    return { project };
  }
}
