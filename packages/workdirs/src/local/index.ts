export { LocalWorkdirs } from "./local-workdirs.ts";
export { type HostedWorkdirs, withCheckpoints } from "./with-checkpoints.ts";
