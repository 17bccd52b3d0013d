/** Care of child processes. Unlike the rest of this package, it needs Node. */
export { ProcessTree } from "./process-tree.ts";
