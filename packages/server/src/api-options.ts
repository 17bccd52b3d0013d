import type { AgentDefinitionInput } from "@farhand/core";
import type { Identity } from "@farhand/core/api";
import type { GitHubAuth } from "@farhand/github-auth";
import type { AllowedSites } from "./allowed-sites.ts";
import type { SourceNetwork } from "./source-network.ts";
import type { Tokens } from "./tokens.ts";

export interface ApiOptions extends AllowedSites {
  /** A full token for callers on this machine, who may name its files. Give this, `tokens` or both. */
  token?: string;
  /** Tokens that can be read-only, and revoked. */
  tokens?: Tokens;
  agents?: AgentCatalog;
  /** With it, a caller with a full token can sign the source in to GitHub, and out. */
  auth?: GitHubAuth;
  /** The path at which it is mounted, such as `/farhand`. */
  prefix?: string;
  /** With it, a command for a chat that another source owns is passed to that source. */
  others?: SourceNetwork;
  /** The program and flags by which a shell on this machine reaches the source, for the commands that the page advises. */
  commandLine?: Identity["commandLine"];
}

/** The agents that callers may name. */
export interface AgentCatalog {
  /** The one for a new chat that names none. */
  defaultName?: string;
  names(): string[] | Promise<string[]>;
  /** `origin` is what the source's `reloadAgent` needs in order to read it again. */
  find(name: string): Promise<{ agent: AgentDefinitionInput; origin?: string } | undefined>;
}
