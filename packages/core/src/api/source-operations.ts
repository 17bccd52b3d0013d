import { operation } from "./operation.ts";

/** The operations on all that a source has beside its chats. `Operation` explains the fields. */
export const sourceOperations = {
  me: operation("GET /me", {
    operationId: "whoAmI",
    summary: "Names the token, and its scope",
    answer: (s) => s.identitySchema,
  }),
  agents: operation("GET /agents", {
    operationId: "listAgents",
    summary: "Lists the registered agents",
    answer: (s) => s.object({ agents: s.array(s.agentSummarySchema) }),
    returns: "agents",
  }),
  /** All that a view follows, on one connection, since a browser has few to spare. */
  followFeeds: operation("POST /live", {
    summary: "Streams several feeds at once, each from how it stands now",
    scope: "read",
    body: (s) => s.strictObject({ feeds: s.array(s.feedSchema).min(1).max(100) }),
    events: (s) => s.feedMessageSchema,
  }),

  workers: operation("GET /workers", {
    operationId: "listWorkers",
    summary: "Lists the workers",
    answer: (s) => s.object({ workers: s.array(s.workerStatusSchema) }),
    returns: "workers",
  }),
  /** Returns the join code. */
  pair: operation("PUT /workers/:name", {
    summary: "Makes a join code for a worker or a pool",
    body: (s) => s.pairRequestSchema,
    answer: (s) => s.object({ code: s.string() }),
    returns: "code",
  }),
  unpair: operation("DELETE /workers/:name", {
    summary: "Cuts a worker off, and forgets its key",
  }),
  /** The pool's members stay. */
  revokePool: operation("DELETE /pools/:name/code", {
    summary: "Stops new workers joining a pool",
  }),

  saves: operation("GET /saves", {
    operationId: "listSaves",
    summary: "Lists what moves have replaced in the user's directories, on a worker or the source",
    scope: "full",
    query: (s) => s.machineSchema,
    answer: (s) => s.object({ saves: s.array(s.saveSchema) }),
    returns: "saves",
  }),
  recover: operation("POST /saves/:saveId/recover", {
    summary: "Puts a save back: in its directory if that is untouched, and otherwise in a new one",
    body: (s) => s.machineSchema.extend({ into: s.recoverRequestSchema.shape.into }),
    answer: (s) => s.recoveredSchema,
  }),
  discardSave: operation("DELETE /saves/:saveId", {
    summary: "Deletes a save",
    query: (s) => s.machineSchema,
  }),

  tokens: operation("GET /tokens", {
    operationId: "listTokens",
    summary: "Lists the tokens",
    scope: "full",
    answer: (s) => s.object({ tokens: s.array(s.tokenInfoSchema) }),
    returns: "tokens",
  }),
  /** Returns the token, which cannot be had again. */
  createToken: operation("POST /tokens", {
    summary: "Makes a token, which is shown this once",
    body: (s) => s.strictObject({ name: s.tokenNameSchema, scope: s.scopeSchema }),
    answer: (s) => s.object({ token: s.string() }),
    statuses: [201],
    arguments: ["name", "scope"],
    returns: "token",
  }),
  revokeToken: operation("DELETE /tokens/:name", {
    summary: "Revokes a token, and ends its open streams",
  }),

  /** Undefined if the source is not signed in. */
  loginStatus: operation("GET /login", {
    operationId: "readLogin",
    summary: "Says who the source is signed in to GitHub as",
    scope: "full",
    answer: (s) => s.object({ status: s.signInStatusSchema.optional() }),
    returns: "status",
  }),
  /** While the answer is `pending`, show its code, and call `pollLogin` after `retryInMs`. */
  startLogin: operation("POST /login", {
    summary: "Starts the device flow; with no client id, takes the sign-in of copilot or gh",
    body: (s) => s.strictObject({ host: s.string().optional() }),
    answer: (s) => s.loginStepSchema,
  }),
  pollLogin: operation("POST /login/poll", {
    summary: "Says how far the device flow has come",
    answer: (s) => s.loginStepSchema,
  }),
  logout: operation("DELETE /login", { summary: "Deletes the stored login" }),
  shareLogin: operation("PUT /workers/:name/login", {
    summary: "Allows or forbids a worker the use of the source's sign-in",
    body: (s) => s.strictObject({ shared: s.boolean() }),
    arguments: ["shared"],
  }),

  listModels: operation("GET /models", {
    summary: "Lists the models of each back end, on a worker or on the source",
    // It starts processes.
    scope: "full",
    query: (s) => s.modelsRequestSchema,
    answer: (s) => s.modelListsSchema,
    returns: "backends",
  }),
  verifyModels: operation("POST /models/verify", {
    summary: "The same, after trying each of copilot-api's. That spends quota",
    body: (s) => s.modelsRequestSchema,
    answer: (s) => s.modelListsSchema,
    returns: "backends",
  }),

  checkSource: operation("GET /checkup", {
    summary: "Tries the store, the hubs, and the offline workers that the source dials",
    answer: (s) => s.findingsSchema,
    returns: "findings",
  }),
  checkChat: operation("POST /checkup", {
    summary: "Tries a chat's worker, runtime, sign-in and model, and stores nothing",
    body: (s) => s.chatCheckSchema,
    answer: (s) => s.findingsSchema,
    returns: "findings",
  }),

  workspace: operation("GET /workspace", {
    operationId: "readWorkspace",
    summary: "Reads the entities, and the layout of panes and tabs",
    answer: (s) => s.object({ layout: s.layoutSchema, entities: s.array(s.entitySchema) }),
  }),
  selectPane: operation("POST /workspace/panes/:entityId/select", {
    summary: "Selects an entity's pane, which is opened if need be",
  }),
  closePane: operation("DELETE /workspace/panes/:entityId", {
    summary: "Closes a pane if it is open, and keeps its entity",
  }),
  /** Returns the tab's id. */
  openTab: operation("POST /workspace/tabs", {
    summary: "Opens a tab in the selected pane. One with the same target is used again",
    body: (s) => s.strictObject({ target: s.tabTargetSchema, title: s.string().optional() }),
    answer: (s) => s.object({ id: s.string() }),
    arguments: ["target", "title"],
    returns: "id",
  }),
  selectTab: operation("POST /workspace/tabs/:tabId/select", {
    summary: "Selects a tab, and its pane",
  }),
  closeTab: operation("DELETE /workspace/tabs/:tabId", { summary: "Closes a tab if it is open" }),
};
