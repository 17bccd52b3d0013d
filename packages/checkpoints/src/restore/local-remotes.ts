import type { Setting } from "../git/config.ts";
import type { Manifest, RepositoryState } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";

// A push to a path runs the hooks of the repository there, and a checkpoint's files can be such a
// repository. So in a project, only a capture may send a push to a path.

/** The repositories of `manifest`, without the settings by which a chat would send a push to a path of its choice. */
export async function withoutPlantedRemotes(
  { storage, undo, copy }: RestoreJob,
  { repositories }: Manifest,
): Promise<RepositoryState[]> {
  const isUsersSave = undo && !copy;
  if (isUsersSave || storage.bases().length === 0) return repositories;
  const captured = new Set<string>();
  for (const { id } of storage.bases())
    for (const { history } of (await storage.manifest(id)).repositories)
      for (const [, path] of [...pathUrls(history.config), ...pathNames(history.config)])
        captured.add(path);

  const without = (config: Setting[], find: typeof pathUrls) => {
    const planted = new Set(find(config).filter(([, path]) => !captured.has(path)));
    return config.filter((setting) => !planted.has(setting));
  };
  return repositories.map((state) => {
    const config = without(without(state.history.config, pathUrls), pathNames);
    return { ...state, history: { ...state.history, config } };
  });
}

function pathUrls(config: Setting[]): Setting[] {
  return config.filter(
    ([key, url]) => /^remote\..*\.(push)?url$/.test(key) && /^(\/|file:|[a-z]:)/i.test(url),
  );
}

/** Git takes the name of a remote that has no address for a relative path. */
function pathNames(config: Setting[]): Setting[] {
  const keys = new Set(config.map(([key]) => key));
  return config.filter(
    ([key, name]) =>
      /^(branch\..*\.(push)?remote|remote\.pushdefault)$/.test(key) &&
      name !== "." &&
      !keys.has(`remote.${name}.url`),
  );
}
