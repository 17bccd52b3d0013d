import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import type { Stage } from "../stage.ts";
import { plainGit, run } from "./checkout.ts";

/** git and rsync, each with its own protocol behind a relay. Neither pays for encryption or a login. */
export async function startPeers(stage: Stage, project: string, roundTripMs: number) {
  const serve = async (program: string, ...args: string[]) => {
    const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
      spawn(program, args, {
        stdio: [socket, socket, "ignore"],
        env: { ...process.env, ...plainGit },
      });
      socket.destroy();
    });
    await once(stage.use(server).listen(0, "127.0.0.1"), "listening");
    const relay = await stage.relay(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
    await relay.set(roundTripMs);
    return { host: new URL(relay.url).host, bytes: () => relay.set(roundTripMs) };
  };

  const config = join(await stage.directory(), "rsyncd.conf");
  // Started by root, the daemon would become `nobody`.
  const user = process.getuid?.() === 0 ? ["uid = 0", "gid = 0"] : [];
  const lines = [
    "use chroot = no",
    "reverse lookup = no",
    ...user,
    "[project]",
    `path = ${project}`,
  ];
  await writeFile(config, `${lines.join("\n")}\nmunge symlinks = no\n`);
  const git = await serve("git", "daemon", "--inetd", "--export-all", join(project, ".git"));
  const rsync = await serve("rsync", "--daemon", `--config=${config}`);
  return {
    clone: (into: string) =>
      run(into, "git", "clone", "-q", `git://${git.host}${project}/.git`, "."),
    /** With `.git`, since a copy is a whole repository too. */
    rsync: (into: string) => run(into, "rsync", "-az", `rsync://${rsync.host}/project/`, "."),
    cloneBytes: git.bytes,
    rsyncBytes: rsync.bytes,
  };
}

export type Peers = Awaited<ReturnType<typeof startPeers>>;
