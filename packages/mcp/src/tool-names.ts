import { createHash } from "node:crypto";

const longest = 64;

export interface Offered {
  serverName: string;
  name: string;
}

/**
 * Returns the function that names each of `all` for the model: `SERVER-TOOL`, with `_` for any
 * character that a model refuses. A name that is too long, or that two tools would share, ends in
 * a hash. Names do not depend on the order of listing, since approvals and trust rules hold them.
 */
export function toolNamer(all: readonly Offered[]): (tool: Offered) => string {
  const exact = ({ serverName, name }: Offered) => `${serverName}-${name}`;
  const fitted = (tool: Offered) => exact(tool).replace(/[^\w-]/g, "_");
  const byFitted = Map.groupBy(all, fitted);
  const byExact = Map.groupBy(all, exact);
  return (tool) => {
    const name = fitted(tool);
    const rivals = name === exact(tool) ? byExact : byFitted;
    if (name.length <= longest && rivals.get(name)?.length === 1) return name;
    const hash = createHash("sha256").update(`${tool.serverName}/${tool.name}`).digest("hex");
    return `${name.slice(0, longest - 13)}_${hash.slice(0, 12)}`;
  };
}
