import { operation } from "./operation.ts";

const ndjson = "application/x-ndjson";
const anyBytes = "application/octet-stream";

/** The operations on chats. `Operation` explains the fields. */
export const chatOperations = {
  chatPage: operation("GET /chats", {
    operationId: "listChats",
    summary: "Lists chats, most recently updated first",
    query: (s) => s.chatFilterSchema.extend({ limit: s.pageSize, cursor: s.string().optional() }),
    answer: (s) => s.chatPageSchema,
  }),
  createChat: operation("POST /chats", {
    summary: "Makes a chat",
    body: (s) => s.newChatSchema,
    answer: (s) => s.chatDetailSchema,
    statuses: [201],
    takesKey: true,
  }),
  getChat: operation("GET /chats/:id", {
    summary: "Reads a chat's summary and agent",
    answer: (s) => s.chatDetailSchema,
  }),
  updateChat: operation("PATCH /chats/:id", {
    summary: "Changes a chat's agent, model or place",
    body: (s) => s.chatSettingsSchema,
    answer: (s) => s.chatDetailSchema,
    passOn: "repeatable",
  }),
  /**
   * Unless `force` is set, it throws `conflict` with the reason `unapplied` if the chat's copy has work
   * that was never applied. `warning` is set if a worker may still be acting on the chat's turn.
   */
  removeChat: operation("DELETE /chats/:id", {
    summary: "Stops and deletes a chat",
    query: (s) => s.object({ force: s.stringbool().default(false) }),
    answer: (s) => s.object({ warning: s.string().optional() }),
    passOn: "once",
  }),

  readEvents: operation("GET /chats/:id/events", {
    summary: "Reads the log forwards. Only an empty page is the last",
    query: (s) => s.object({ after: s.eventNumber.default(0), limit: s.pageSize }),
    answer: (s) => s.object({ events: s.array(s.chatEventSchema) }),
    returns: "events",
  }),
  /** The chat's last events, or those before number `before`. */
  historyPage: operation("GET /chats/:id/history", {
    operationId: "readHistory",
    summary: "Reads the log backwards, in whole turns",
    query: (s) => s.object({ before: s.eventNumber.min(1).optional(), limit: s.pageSize }),
    answer: (s) => s.historyPageSchema,
  }),
  /** Resolves once it is listening. */
  follow: operation("GET /chats/:id/stream", {
    operationId: "followChat",
    summary: "Streams the stored events after a number, and then everything as it happens",
    query: (s) => s.object({ after: s.eventNumber.default(0) }),
    headers: { "Last-Event-ID": "Takes the place of `after`." },
    events: (s) => s.streamEventSchema,
    arguments: ["after"],
  }),
  /** Resolves once it is listening, so call `chats` after that. */
  followList: operation("GET /changes", {
    summary: "Streams each chat's summary when it changes",
    events: (s) => s.listEventSchema,
  }),

  exportChat: operation("GET /chats/:id/export", {
    summary: "Downloads a whole chat, with its session state and checkpoints",
    scope: "full",
    download: ndjson,
    returns: "body",
  }),
  /** Unless it is `trusted`, the chat can only be read. */
  importChat: operation("POST /imports", {
    summary: "Adds an exported chat, under its own id",
    query: (s) => s.object({ trusted: s.stringbool().default(false) }),
    upload: ndjson,
    answer: (s) => s.object({ id: s.string() }),
    statuses: [201],
    returns: "id",
  }),

  /** Resolves once the prompt is stored, with its turn's id and first event number. */
  send: operation("POST /chats/:id/turns", {
    summary: "Stores a prompt, which runs now or after those ahead of it",
    body: (s) => s.promptRequestSchema,
    answer: (s) => s.object({ id: s.string(), seq: s.int() }),
    statuses: [201],
    takesKey: true,
    passOn: "repeatable",
  }),
  abort: operation("POST /chats/:id/abort", {
    summary: "Stops a turn, by default the current one, and answers once it has ended",
    query: (s) => s.object({ turn: s.string().optional() }),
    passOn: ({ turn }) => (turn === undefined ? "once" : "repeatable"),
    arguments: ["turn"],
  }),
  tighten: operation("POST /chats/:id/tighten", {
    summary:
      "Lets the running and queued turns of a chat and its children approve no more than this",
    body: (s) => s.strictObject({ approve: s.approvalModeSchema }),
    passOn: "repeatable",
    arguments: ["approve"],
  }),
  /** False if the request had been answered already. */
  answer: operation("POST /chats/:id/approvals/:requestId", {
    summary: "Answers an approval. Only the first answer counts",
    body: (s) => s.approvalAnswerSchema,
    answer: (s) => s.countedSchema,
    passOn: "repeatable",
    returns: "counted",
  }),
  /** False if the question had been answered already. */
  reply: operation("POST /chats/:id/questions/:callId", {
    summary: "Answers the model's question. Only the first reply counts",
    body: (s) => s.strictObject({ text: s.string() }),
    answer: (s) => s.countedSchema,
    passOn: "repeatable",
    arguments: ["text"],
    returns: "counted",
  }),

  queue: operation("GET /chats/:id/queue", {
    operationId: "readQueue",
    summary: "Lists the prompts that wait",
    answer: (s) => s.object({ queue: s.array(s.queuedPromptSchema) }),
    returns: "queue",
  }),
  editQueued: operation("PATCH /chats/:id/queue/:turnId", {
    summary: "Changes a waiting prompt, or moves it to the front",
    body: (s) => s.queueEditSchema,
    passOn: "repeatable",
  }),
  removeQueued: operation("DELETE /chats/:id/queue/:turnId", {
    summary: "Takes a prompt off the queue",
    passOn: "once",
  }),

  /** Resolves once the chat and its files have arrived. */
  move: operation("POST /chats/:id/move", {
    summary: "Takes a chat and its files to another worker",
    body: (s) => s.moveRequestSchema,
    answer: (s) => s.chatDetailSchema,
    passOn: "once",
  }),
  changes: operation("GET /chats/:id/changes", {
    operationId: "readChanges",
    summary: "Says what changed: in one turn, between two checkpoints, or in the whole chat",
    query: (s) => s.changesQuerySchema,
    answer: (s) => s.chatDiffSchema,
  }),
  downloadFile: operation("GET /chats/:id/file", {
    operationId: "readFile",
    summary: "Reads a file from the worker or, with status 203, from the last checkpoint",
    scope: "full",
    query: (s) => s.readRequestSchema.pick({ path: true }),
    download: anyBytes,
    statuses: [200, 203],
  }),
  readAttachment: operation("GET /chats/:id/attachments/:attachmentId", {
    summary: "Reads a file that came with a prompt",
    download: anyBytes,
    returns: "body",
  }),
};
