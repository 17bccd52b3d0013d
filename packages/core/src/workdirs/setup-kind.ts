// Apart from the set-up's schemas, so that the page can import it without zod.

/** The `kind` of the request to approve a set-up. Its `subject` is the whole script. */
export const setupKind = "project-setup";
