const KiB = 1024;

/** Past these, a tool refuses. Text is counted in UTF-16 code units. */
export const toolsetLimits = {
  entities: 5000,
  entityBytes: 256 * KiB,
  /** They share one record, which a store caps at 4 MiB. */
  allEntitiesBytes: 3584 * KiB,
  entityDepth: 64,
  changesPerUpdate: 100,
  patchOperations: 200,
  queriesPerGet: 20,
  entitiesPerBatch: 200,
  getResultBytes: 1024 * KiB,
  panes: 16,
  tabsPerPane: 50,
  titleLength: 200,
  urlLength: 2048,
  /** All the chats that a tree may hold, disposed ones included. */
  chatsPerTree: 1000,
  noticesPerChat: 32,
  noticeLength: 16 * KiB,
  previewLength: 500,
  resultLength: 16 * KiB,
  changedFiles: 200,
  patchLength: 64 * KiB,
} as const;

export interface ChildLimits {
  /** How many generations may descend from a chat that has no parent. Default 3. */
  depth?: number;
  /** One chat's children, not counting disposed ones. Default 8. */
  children?: number;
  /** All descendants of a chat that has no parent, likewise. Default: 4 times `children`. */
  tree?: number;
}
