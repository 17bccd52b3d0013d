export { type CopiesOptions, LocalWorkdirs } from "./local-workdirs.ts";
export { type HostedCopies, type HostedWorkdirs, withCheckpoints } from "./with-checkpoints.ts";
