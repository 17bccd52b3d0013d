import type { Chats } from "@farhand/agent-chat";
import { FarhandError } from "@farhand/core";
import { Serial } from "@farhand/core/support";
import { z } from "zod";
import { type ChildLimits, toolsetLimits } from "./limits.ts";
import { findChat } from "./stored-chats.ts";
import { type RecordHost, storedValue } from "./stored-value.ts";

const collection = "chat-trees";
/** A reservation that is older than this belongs to a process that died while it made the chat. */
const reservationMs = 2 * 60_000;

const memberSchema = z.object({
  /** The chat's id, or while it is `reserved` a stand-in. */
  id: z.string(),
  /** From the root down to its parent. It outlasts the deletion of any of them. */
  ancestors: z.array(z.string()),
  /** All but `disposed` count towards the limits. */
  state: z.enum(["reserved", "live", "stopping", "disposed"]),
  addedAt: z.number(),
});
export type Member = z.infer<typeof memberSchema>;

const treeSchema = z.object({ members: z.array(memberSchema).default(() => []) });
type Tree = z.infer<typeof treeSchema>;

/**
 * Who descends from whom. All the descendants of a root chat share one record, so that one
 * compare-and-set enforces every limit, whichever chats and processes add children at once.
 */
export class ChatTrees {
  readonly #host: RecordHost;
  readonly #chats: Chats;
  readonly #limits: Required<ChildLimits>;
  readonly #writes = new Serial();

  constructor(host: RecordHost, chats: Chats, limits: ChildLimits = {}) {
    const { depth = 3, children = 8, tree = 4 * children } = limits;
    this.#host = host;
    this.#chats = chats;
    this.#limits = { depth, children, tree };
    for (const [name, limit] of Object.entries(this.#limits)) {
      if (Number.isSafeInteger(limit) && limit >= 0) continue;
      throw new FarhandError("invalid_input", `childLimits.${name} must be a whole number from 0.`);
    }
  }

  /** The caller itself, as `.` or by id, or one of its descendants. Throws `not_found` for any other chat. */
  async get(callerId: string, given: string): Promise<Member> {
    const id = given === "." ? callerId : given;
    const { ancestors, members } = await this.#treeOf(callerId);
    const member = members.find((each) => each.id === id);
    if (id === callerId) return member ?? { id, ancestors, state: "live", addedAt: 0 };
    if (member?.ancestors.includes(callerId) && (await findChat(this.#chats, id))) return member;
    const message = `There is no session ${id.slice(0, 100)}. See agent_session_list.`;
    throw new FarhandError("not_found", message);
  }

  /** Oldest first, so each before its own descendants. Some may have been deleted. */
  async descendants(id: string): Promise<Member[]> {
    return (await this.#treeOf(id)).members.filter(({ ancestors }) => ancestors.includes(id));
  }

  /** Holds a place within the limits, and gives it to the chat that `create` makes. */
  async add(parentId: string, create: () => Promise<string>): Promise<string> {
    const ancestors = [...(await this.#ancestorsOf(parentId)), parentId];
    if (ancestors.length > this.#limits.depth) {
      const message = `Sessions nest at most ${this.#limits.depth} deep, so this one cannot start another. Do the work here.`;
      throw new FarhandError("limit_exceeded", message);
    }
    const addedAt = this.#host.clock.now();
    const place: Member = { id: crypto.randomUUID(), ancestors, state: "reserved", addedAt };
    const fill = (id?: string) =>
      this.#change(place, async (tree) => {
        tree.members = tree.members.filter((member) => member.id !== place.id);
        if (id !== undefined) await this.#admit(tree, { ...place, id, state: "live" });
      });
    await this.#change(place, (tree) => this.#admit(tree, place));
    let id: string | undefined;
    try {
      id = await create();
      await fill(id);
      return id;
    } catch (error) {
      // Should these fail too, the place lapses, and the chat stays empty.
      if (id !== undefined) await this.#chats.remove(id).catch(() => {});
      await fill().catch(() => {});
      throw error;
    }
  }

  /** Makes a disposed chat live again, if the limits have room for it. */
  revive(member: Member): Promise<void> {
    return this.#change(member, async (tree) => {
      const stored = tree.members.find(({ id }) => id === member.id);
      if (!stored || stored.state === "live") return;
      stored.state = "live";
      await this.#check(tree, stored);
    });
  }

  /** Moves a chat and its descendants from one state to the next. Returns all that are in it. */
  advance(top: Member, from: Member["state"], to: Member["state"]): Promise<string[]> {
    return this.#change(top, ({ members }) => {
      const branch = members.filter(({ id, ancestors }) => [id, ...ancestors].includes(top.id));
      for (const member of branch) if (member.state === from) member.state = to;
      return branch.filter(({ state }) => state === to).map(({ id }) => id);
    });
  }

  /** Drops the record of each tree whose chats have all been deleted. */
  async sweep(signal: AbortSignal): Promise<void> {
    for (const { key, value, version } of await this.#host.records.listRecords(collection)) {
      signal.throwIfAborted();
      const tree = treeSchema.safeParse(value).data;
      if (!tree || (await findChat(this.#chats, key))) continue;
      await this.#prune(tree);
      if (tree.members.length === 0)
        await this.#host.records.deleteRecord(collection, key, version);
    }
  }

  async #admit(tree: Tree, member: Member): Promise<void> {
    const parent = tree.members.find(({ id }) => id === member.ancestors.at(-1));
    if (parent && parent.state !== "live") {
      throw new FarhandError("forbidden", "This session was disposed, so it cannot start another.");
    }
    tree.members.push(member);
    await this.#check(tree, member);
  }

  /** Throws if `member` takes the tree past a limit. Only then are deleted chats looked for and dropped. */
  async #check(tree: Tree, member: Member): Promise<void> {
    if (!this.#excess(tree, member)) return;
    await this.#prune(tree);
    const excess = this.#excess(tree, member);
    if (excess) throw new FarhandError("limit_exceeded", excess);
  }

  #excess({ members }: Tree, { ancestors }: Member): string | undefined {
    const { children, tree } = this.#limits;
    const counted = members.filter(({ state }) => state !== "disposed");
    const siblings = counted.filter((other) => other.ancestors.at(-1) === ancestors.at(-1));
    const remedy = "Use one again, or free one with agent_session_stop and dispose.";
    if (siblings.length > children) return `A session has at most ${children} children. ${remedy}`;
    if (counted.length > tree)
      return `A tree of sessions has at most ${tree} children in all. ${remedy}`;
    if (members.length <= toolsetLimits.chatsPerTree) return undefined;
    return `This tree holds ${toolsetLimits.chatsPerTree} sessions, disposed ones included. Its owner must delete some.`;
  }

  async #prune(tree: Tree): Promise<void> {
    const kept: Member[] = [];
    for (const member of tree.members) {
      const exists =
        member.state === "reserved"
          ? this.#host.clock.now() - member.addedAt < reservationMs
          : await findChat(this.#chats, member.id);
      if (exists) kept.push(member);
    }
    tree.members = kept;
  }

  #change<R>({ id, ancestors }: Member, edit: (tree: Tree) => R | Promise<R>): Promise<R> {
    return this.#writes.run(() => this.#record(ancestors[0] ?? id).change(edit));
  }

  #record(rootId: string) {
    return storedValue(this.#host, collection, rootId, treeSchema);
  }

  async #treeOf(id: string): Promise<Tree & { ancestors: string[] }> {
    const ancestors = await this.#ancestorsOf(id);
    const { members } = await this.#record(ancestors[0] ?? id).read();
    return { ancestors, members: members.filter(({ state }) => state !== "reserved") };
  }

  async #ancestorsOf(id: string): Promise<string[]> {
    const ancestors: string[] = [];
    let chat = await this.#chats.get(id);
    let parentId: string | null = chat.parentId;
    // Imported chats could name each other as parents.
    while (parentId && !ancestors.includes(parentId)) {
      const parent = await findChat(this.#chats, parentId);
      if (!parent)
        return [...((await this.#ancestorsOfOrphan(chat.id)) ?? [parentId]), ...ancestors];
      ancestors.unshift(parentId);
      chat = parent;
      parentId = parent.parentId;
    }
    return ancestors;
  }

  /** The ancestors of a chat whose parent has been deleted, which only its tree still knows. */
  async #ancestorsOfOrphan(id: string): Promise<string[] | undefined> {
    return (await this.#host.records.listRecords(collection))
      .flatMap(({ value }) => treeSchema.safeParse(value).data?.members ?? [])
      .find((member) => member.id === id)?.ancestors;
  }
}
