// tsc keeps the output of a source that has been renamed or deleted, and that would be published.
import { rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
