/** Whether no process on this machine has this id. For Node only. */
export function isProcessGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as { code?: string }).code === "ESRCH";
  }
}
