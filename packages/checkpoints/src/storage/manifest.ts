import { leftBehindSchema, packSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { isSafePath, toBytes } from "../disk/paths.ts";
import { lineEndingRules } from "../git/attributes.ts";
import { isFilterName, isPortable } from "../git/config.ts";
import { isRefName } from "../git/refs.ts";
import { checkpointLimits } from "../limits.ts";

export const idSchema = z.string().regex(/^[0-9a-f]{40}$/);

const pathSchema = z
  .string()
  .max(4096)
  .refine((path) => isSafePath(toBytes(path)));
const bytePathSchema = z.string().max(4096).refine(isSafePath);
const refSchema = z.string().max(1000).refine(isRefName);
const commitsSchema = z.array(idSchema).max(checkpointLimits.commits);
const lineEndingsSchema = z.string().refine((text) => text === lineEndingRules(text));

export const maxRefs = 1000;

const historySchema = z.strictObject({
  /** Absent if HEAD is detached. */
  branch: refSchema.startsWith("refs/heads/").optional(),
  /** Absent if the branch is unborn. */
  head: idSchema.optional(),
  merge: z.strictObject({ heads: commitsSchema, message: z.string() }).optional(),
  /** The commits whose parents are left behind. */
  shallow: commitsSchema,
  /** Other names for commits that are carried. */
  refs: z.array(z.tuple([refSchema, idSchema])).max(maxRefs),
  config: z.array(z.tuple([z.string(), z.string()]).refine(isPortable)),
  /** The text of `info/exclude`. In a capture, the user's own ignore rules come before it. */
  exclude: z.string(),
  /** Of a whole history: the rules for them in the user's own attributes file, and in `info/attributes`. */
  lineEndings: z.strictObject({ user: lineEndingsSchema, own: lineEndingsSchema }).optional(),
  /** Other branches that a restore was about to move. Their commits are carried, and only an undo puts them back. */
  branches: z
    .array(z.tuple([refSchema.startsWith("refs/heads/"), idSchema]))
    .max(maxRefs)
    .optional(),
  /** Present if all of the history and all refs are carried. `refs` is then empty. */
  whole: z
    .strictObject({
      /** The captures' packs that hold the history, apart from what a copy has added. */
      packs: z.array(packSchema.shape.id).max(4096),
      /** Blobs that list every ref but the current branch. */
      refs: z.array(idSchema).max(3),
      symbolic: z.array(z.tuple([refSchema, refSchema])).max(maxRefs),
    })
    .optional(),
});
export type History = z.infer<typeof historySchema>;

export const maxFilters = 100;
const filterNamesSchema = z.array(z.string().refine(isFilterName)).max(maxFilters);

/** The clean and smudge filters that a repository uses, without their commands. */
const filtersSchema = z.strictObject({
  names: filterNamesSchema,
  /** The rules that assign them, from the attributes files that are not among the files. */
  attributes: z.string(),
  /** A tree of the working files that differ from the index only by their filter. */
  unmodified: idSchema,
});
export type Filters = z.infer<typeof filtersSchema>;

/** The place in `RepositoryState.index` of what a sparse checkout skips. */
export const skippedLayer = 4;

export const maxAssumed = 10_000;

const repositorySchema = z.strictObject({
  /** "" for the working directory itself. */
  path: z.literal("").or(pathSchema),
  history: historySchema.refine(({ branch, head }) => branch ?? head),
  /** A tree for each stage from 0 to 3, and one of what a sparse checkout skips. */
  index: z.array(idSchema).length(5),
  /** The byte paths that `git add -N` has marked. The index has them as empty files. */
  intended: z.array(bytePathSchema).optional(),
  /** With a whole history: the byte paths that `git update-index --assume-unchanged` has marked. */
  assumed: z.array(bytePathSchema).max(maxAssumed).optional(),
  filters: filtersSchema.optional(),
  /** With a whole history: a tree of the objects of Git LFS that are not working files, each named by its SHA-256. */
  lfs: idSchema.optional(),
});
export type RepositoryState = z.infer<typeof repositorySchema>;

/** Why a file or a directory is not among the files, where the ignore rules alone would mislead. */
export const absencesSchema = z
  .array(z.tuple([bytePathSchema, z.enum(["ignored", "unreadable", "deleted"])]))
  .max(checkpointLimits.absences);

/** A checkpoint is this, as JSON in a blob. The blob's id is the checkpoint's. */
export const manifestSchema = z.strictObject({
  files: idSchema,
  repositories: z
    .array(repositorySchema)
    .max(checkpointLimits.repositories)
    .refine((all) => new Set(all.map(({ path }) => path)).size === all.length),
  /** Submodules that are not checked out. Without their directories git would call them deleted. */
  directories: z.array(pathSchema).max(checkpointLimits.repositories),
  /** For a subdirectory of a repository: where in it, and commits that its HEAD is or comes from. */
  within: z.strictObject({ prefix: z.string(), commits: commitsSchema }).optional(),
  /** If the directory's own git state is not carried: the filters that are set up there. */
  filters: filterNamesSchema.optional(),
  /** A blob of `Permissions` as JSON. Absent if all files have the standard ones. */
  permissions: idSchema.optional(),
  absences: absencesSchema.optional(),
  leftBehind: leftBehindSchema.optional(),
  /** Ignored files that are among the files only because a restore was about to replace them. */
  unlisted: z.array(bytePathSchema).optional(),
  /** It is a capture, or builds on one. */
  packed: z.literal(true).optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** The oldest format that can hold `manifest`. Format 1 has none of these fields, and refuses them. */
export function formatOf(manifest: Manifest): number {
  if (manifest.packed) return 3;
  const added = [
    ...(["filters", "permissions", "absences", "leftBehind", "unlisted"] as const).map(
      (key) => manifest[key],
    ),
    ...manifest.repositories.flatMap(({ history, intended, filters }) => [
      history.branches,
      intended,
      filters,
    ]),
  ];
  return added.some(Boolean) ? 2 : 1;
}

/** The state of the repository at `path`, which is "" for the working directory's own. */
export function stateAt({ repositories }: Manifest, path: string): RepositoryState | undefined {
  return repositories.find((state) => state.path === path);
}

/** The byte paths of the directories that must exist even if they have no files. */
export function directoriesOf({ directories, repositories }: Manifest): string[] {
  return [...directories, ...repositories.map(({ path }) => path)].map(toBytes);
}

export type Tips = Pick<History, "head" | "merge" | "branches">;

export function tipsOf({ head, merge, branches = [] }: Tips): string[] {
  return [...(head ? [head] : []), ...(merge?.heads ?? []), ...branches.map(([, id]) => id)];
}

/** Equal for two states whose repositories have the same branch, HEAD, merge and index. */
export function gitWorkOf({ repositories }: Manifest): string {
  return JSON.stringify(
    repositories.map(({ path, history: { branch, head, merge }, index }) => [
      path,
      branch,
      head,
      merge?.heads,
      index,
    ]),
  );
}

/** Equal for two states that differ only in what a fetch, a push, a stash or a setting changes. */
export function workOf(manifest: Manifest): string {
  return manifest.files + gitWorkOf(manifest);
}
