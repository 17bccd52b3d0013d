#!/usr/bin/env node
import module from "node:module";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 24 || (major === 24 && minor < 16)) {
  process.stderr.write(
    `farhand needs Node 24.16 or later, and this is ${process.versions.node}.\n`,
  );
  process.exit(1);
}
module.enableCompileCache();
await import("../dist/main.js");
