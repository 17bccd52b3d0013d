export { asCopiesDirectory, copiesBeside } from "./copy-paths.ts";
export { errno, ignoreMissing } from "./errno.ts";
export {
  copilotHomeOf,
  instructionsDiffer,
  type InstructionVersions,
  instructionVersions,
} from "./instruction-files.ts";
export { openRegularFile } from "./regular-files.ts";
export { type PathPolicy, pathPolicyOf } from "./path-policy.ts";
export { describeCall, fileCallOf, filesOfPatch, marked, withHome } from "./reads/file-tools.ts";
export { refuseSecretInstructions } from "./reads/instructions.ts";
export {
  denialOfCall,
  isHarmlessCommand,
  judgeCall,
  judgePath,
  mayHoldSecret,
} from "./reads/judge.ts";
export { confine, confineEntry, isInsideRoots } from "./roots.ts";
export { resolveWorkdir, type Workdir, type WorkdirRules } from "./workdir.ts";
