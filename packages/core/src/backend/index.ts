// The `ChatClient` seam in full: what a back end is sent, and what it must answer.

export { type ApprovalQuestion, nobodyToAsk, rejection } from "./approvals.ts";
export { backendsInfoSchema, type Capability, checkBackend, isImage, needsOf } from "./backends.ts";
export * from "./chat-client.ts";
export { type CallEvent, CopilotShells, type ShellReport } from "./copilot-shells.ts";
export { type Cursor, cursorSchema } from "./cursor.ts";
export * from "./github-credential.ts";
export * from "./left-turns.ts";
export { callModel, withoutCredentials } from "./model-relay.ts";
export { cutOf, cutReplies, type ReplyCut } from "./reply-cuts.ts";
export { describeSignIn, type LoginStep, type SignInStatus, usesSignIn } from "./sign-in.ts";
export { wrapClient, wrapSession } from "./wrap.ts";
