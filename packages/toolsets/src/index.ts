export { currentSession } from "./current-session.ts";
