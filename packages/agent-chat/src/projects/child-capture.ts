import { FarhandError } from "@farhand/core";
import { fileList, listFiles, type TakenCapture } from "@farhand/core/workdirs";

/** What decides how much a child's copy may have. */
export interface CopyTerms {
  /** Whether the parent's directory is a copy, all of which it may read, and which the store has. */
  isFromCopy: boolean;
  /** Whether the child runs on another machine. */
  isElsewhere: boolean;
  withSecrets: boolean;
}

/**
 * A model can ask for a child's copy with nobody's approval. So that copy takes nothing to a new
 * place which its parent could not read unasked.
 */
export function fitForChild(taken: TakenCapture, terms: CopyTerms): TakenCapture {
  const { isFromCopy, isElsewhere, withSecrets } = terms;
  const { project, included, secrets } = taken;
  if (!isFromCopy && project.subdirectory !== "") {
    const message = `A copy would have the whole repository ${project.path}, and the parent works only in its ${project.subdirectory}. Start the child with no copy.`;
    throw new FarhandError("forbidden", message);
  }
  if (withSecrets) return taken;
  if (secrets?.unignored && (isElsewhere || !isFromCopy)) {
    const message = `A copy would store and send these files, which look like secrets, and which git does not ignore: ${listFiles(secrets.unignored)}. Start the child with no copy, or have the user ignore them.`;
    throw new FarhandError("forbidden", message);
  }
  if (!included || !isElsewhere) return taken;
  const withheld = fileList(included.map(({ path }) => path));
  return { ...taken, included: undefined, secrets: { ...secrets, included: undefined, withheld } };
}
