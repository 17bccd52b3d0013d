const MiB = 1024 * 1024;

/** Past these, Farhand refuses with `limit_exceeded`. Text is counted in UTF-16 code units. */
export const limits = {
  definitionLength: 1 * MiB,
  promptLength: 4 * MiB,
  toolResultLength: 8 * MiB,
  /** All the attachments of one prompt. */
  attachmentBytes: 20 * MiB,
  attachments: 20,
  queuedPrompts: 100,
  /** One value that a chat keeps as it is, such as a tool's input. */
  jsonDepth: 200,
  jsonValues: 100_000,
  /** A tool's or an answer's JSON Schema. The Copilot runtime never answers a request nested past 128. */
  schemaDepth: 100,
  /** An answer's JSON Schema, which is stored with its prompt. */
  outputSchemaLength: 1 * MiB,
  /** The JSON of one message, request or line of an export. There is room for such values in it. */
  documentDepth: 256,
  documentValues: 250_000,
  /** The body of an HTTP request, other than an import. */
  requestBytes: 48 * MiB,
  /** The large bodies that a source holds at once. Past it they wait, and are not refused. */
  heldRequestBytes: 64 * MiB,
  /** An event can hold the text of a message twice. */
  exportLineLength: 128 * MiB,
  /** One message on a channel, before compression. */
  messageBytes: 64 * MiB,
  /** The data of one `FileChange`. A larger write travels as several. */
  fileChangeBytes: 16 * MiB,
  /** All the checkpoints of one chat, as stored. */
  checkpointLogBytes: 2048 * MiB,
  filesPerChat: 10_000,
  filePathLength: 1024,
  /** Of a path that the runtime writes there. */
  filePathDepth: 32,
} as const;

/** The longest `subject` of a call. Its `input` has the whole. */
export const subjectLength = 2000;

/** The most chats that a live list holds. */
export const maxListedChats = 10_000;

/** A stream is never silent for longer than this, so a reader can tell that its connection is dead. */
export const keepAliveMs = 5000;
