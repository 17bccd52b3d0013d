import { existsSync } from "node:fs";
import type { AgentDefinition, ErrorCode, ErrorReason } from "@farhand/core";
import type { Finding, Hop } from "@farhand/core/api";
import { variablesOf } from "@farhand/core/definition";
import { shellWord } from "@farhand/core/workdirs";
import manifest from "../../package.json" with { type: "json" };
import { sameSource } from "../command-line.ts";
import { home } from "../home.ts";
import { farhand, installed } from "../installation.ts";
import { storePath } from "../stores.ts";

/** What a cure may have to repeat or name. All of it is from this machine. */
export interface CureContext {
  store?: string;
  server?: string;
  /** The agent that was read here, and its file if it has one. */
  agent?: AgentDefinition;
  origin?: string;
  servePid?: number;
}

type Rule = [where: Hop | Hop[], when: ErrorCode | ErrorReason | undefined, cure: string];

/** Not a clone, nor a build of one from before the first release. */
const isFromNpm = manifest.version !== "0.0.0" && !existsSync(installed("src"));

const network: Hop[] = ["source", "link", "hub"];

/**
 * One line for a shell. It is chosen here, and of what a remote party said it takes only plain names,
 * since it will be pasted. Undefined where the finding's own words are all that is known.
 */
export function cureFor(finding: Finding, asked: CureContext): string | undefined {
  const { hop, state, code, reason } = finding;
  if (state === "ok" || state === "unreached") return undefined;
  const rules = state === "note" ? forNotes(asked) : forFaults(finding, asked);
  const fits = ([where, when]: Rule) =>
    [where].flat().includes(hop) && [undefined, code, reason].includes(when);
  return rules.find(fits)?.[2];
}

function forNotes({ store }: CureContext): Rule[] {
  return [
    ["git", undefined, "sudo apt install git  # or your system's way"],
    ["data", "limit_exceeded", `du -sh ${shellWord(home)}/*`],
    ["data", undefined, `chmod 700 ${shellWord(home)}`],
    ["store", undefined, `${farhand} doctor --store URL`],
    ["source", undefined, `${farhand} serve${sameSource({ store })}  # to keep the workers linked`],
  ];
}

/** The first that fits is the cure. */
function forFaults({ subject = "", url = "" }: Finding, asked: CureContext): Rule[] {
  const { store, server, servePid } = asked;
  const name = /^\w[\w.-]{0,63}$/.test(subject) ? subject : undefined;
  const [address = "URL", host = "HOST"] = /^wss?:\/\/(\w[\w.-]*)[\w.:/-]*$/.exec(url) ?? [];
  const onSource = server ? "  # on the source" : "";
  const there = name ? `  # on ${name}` : onSource;
  const file = server ? undefined : storePath(store);
  // The same source as was checked, whether a command asks it or starts it.
  const same = sameSource(asked);
  const serve = `${farhand} serve${server ? "" : same}`;
  const pair = `${farhand} pair ${name ?? "NAME"}${same}`;
  const pairAgain = `${pair}  # on the source, for farhand worker --join CODE`;
  const login = `${farhand} login`;
  const useProxy = `export HTTPS_PROXY=http://HOST:PORT${there || "  #"} if GitHub is behind one`;
  const upgrade = isFromNpm
    ? "npm install --global farhand@latest  # on"
    : "git pull && ./dev build  # in the clone of Farhand on";
  const reinstall = isFromNpm
    ? `npm install --global farhand@${manifest.version}  #`
    : "./dev build  # in the clone of Farhand";
  const ofFile: Rule[] = file
    ? [
        // SQLite would replay the old log over the backup.
        [
          "store",
          "damaged",
          `mv ${shellWord(file)} ${shellWord(`${file}.damaged`)} && cp BACKUP ${shellWord(file)} && rm -f ${shellWord(`${file}-wal`)} ${shellWord(`${file}-shm`)}  # with no serve running`,
        ],
        ["store", "locked", `fuser -v ${shellWord(file)}  # names the process`],
        [
          "store",
          "store_unavailable",
          `chmod u+rw ${shellWord(file)}  # or its directory, or make room on its disk`,
        ],
      ]
    : [];
  return [
    [
      "data",
      "limit_exceeded",
      `du -sh ${shellWord(home)}/*  # then make room, as with farhand rm ID`,
    ],
    ["data", "invalid_input", "export FARHAND_HOME=DIRECTORY"],
    ["data", undefined, `chmod u+rwx ${shellWord(home)}  # or set FARHAND_HOME`],
    ["agent", "secret_missing", setVariable(asked)],
    [
      "agent",
      "misplaced",
      `${farhand} doctor${same} --agent FILE --worker NAME  # one that it allows`,
    ],
    ["agent", undefined, mendAgent(asked)],

    ["store", "version_mismatch", `${upgrade} the source`],
    [[...network, "worker"], "version_mismatch", `${upgrade} the machine that is named above`],
    [["store", "source"], "wrong_secret", `export FARHAND_SECRET=THE_FIRST_SECRET${onSource}`],
    ["store", "unsupported", "mongod --replSet rs0  # then rs.initiate() in mongosh"],
    ["store", "database_down", "sudo systemctl start mongod  # on the database's machine"],
    [
      "store",
      "unauthorized",
      `export FARHAND_STORE=mongodb://USER:PASSWORD@HOST/DATABASE${onSource}`,
    ],
    ...ofFile,
    [
      "store",
      "invalid_input",
      file && !store
        ? `mv ${shellWord(file)} ${shellWord(`${file}.old`)}  # starts afresh, unless you restore a backup`
        : `${farhand} doctor --store URL`,
    ],

    [network, "untrusted_certificate", "export NODE_EXTRA_CA_CERTS=/path/to/ca.pem"],
    [network, "proxy", "export HTTPS_PROXY=http://USER:PASSWORD@HOST:PORT  # or NO_PROXY"],
    [
      "source",
      "unauthorized",
      `${farhand} token create NAME  # on the source, for FARHAND_TOKEN here`,
    ],
    ...(server ? (["unknown_host", "invalid_input", "protocol"] as const) : []).map(
      (when): Rule => ["source", when, `${farhand} doctor --server https://HOST:PORT`],
    ),
    ["source", "no_answer", `kill -CONT ${servePid ?? "PID"}${onSource}`],
    ["source", "link_down", `${serve}  # on the source, with its usual options`],

    [
      ["link", "hub"],
      "unknown_host",
      `nslookup ${host}  # if the name is wrong, unpair and pair again with the right one`,
    ],
    [
      "hub",
      "unauthorized",
      `FARHAND_HUB_TOKEN=TOKEN ${serve} --hub ${address}  # on the source. If a worker is still refused, unpair it and pair it again`,
    ],
    ["hub", undefined, `${farhand} hub --listen HOST:PORT  # on the hub's machine`],
    ["link", "no_source", `${serve} --hub ${address}  # on the source`],
    ["link", "conflict", `${serve} --listen HOST:PORT  # or stop what has the port`],
    ["link", "worker_not_listening", `${farhand} worker --root DIR --listen HOST:PORT${there}`],
    [
      "link",
      "link_down",
      `${serve} --listen HOST:PORT  # on the source, where this machine reaches it`,
    ],
    ["link", "worker_offline", `${serve} --listen HOST:PORT`],
    [
      "link",
      "not_found",
      `${pair} --url ws://HOST:PORT  # on the source, if the address was wrong`,
    ],
    ["link", undefined, pairAgain],

    ["worker", "not_found", pairAgain],
    ["worker", "closed", `${farhand} worker --name ${name ?? "NAME"} --root DIR`],
    [
      "worker",
      undefined,
      `${farhand} worker --root DIR  # on ${name ?? "its machine"}. If it is running, farhand doctor there`,
    ],

    [
      "runtime",
      "acp_agent",
      name
        ? `${farhand} worker --root DIR --acp AGENT${there}`
        : edit(`${home}/acp-agents.yaml`) + onSource,
    ],
    ["runtime", "unsupported", mendAgent(asked, "model.provider")],
    ["runtime", undefined, `${reinstall} on ${name ?? "the source"}`],
    ["sign-in", "offline_mode", `unset COPILOT_OFFLINE${there}`],
    [
      "sign-in",
      "refused_variable",
      `unset GITHUB_COPILOT_TOKEN GITHUB_COPILOT_OAUTH_TOKEN && ${login}${onSource}`,
    ],
    ["sign-in", "refused_login", login + onSource],
    ["sign-in", "acp_agent", `AGENT login${there || "  #"} with the agent's own command`],
    ["sign-in", "link_down", useProxy],
    ["sign-in", "model_failed", useProxy],
    [
      "sign-in",
      undefined,
      name
        ? `${farhand} share-login ${name}${same}  # or farhand login on ${name}`
        : login + onSource,
    ],
    ["model", "model_auth", mendAgent(asked, "model.connection.apiKey", "FARHAND_API_KEY=KEY")],
    ["model", "not_found", `${farhand} models${name ? ` --worker ${name}` : ""}${same}`],
    ["model", "model_rate_limit", `${farhand} doctor${same}  # later, once the limit has passed`],
    [
      "model",
      "not_served",
      mendAgent(asked, "model.id, or the endpoint, which often ends in /v1", "FARHAND_MODEL=ID"),
    ],
    ["model", undefined, mendAgent(asked, "model.connection.endpoint, if its server is running")],
  ];
}

/** An agent is a file here, or the variables here, or else the default of the running source. */
function mendAgent({ agent, origin }: CureContext, field = "", variable = "FARHAND_ENDPOINT=URL") {
  const remark = field && `  # ${field}`;
  if (origin) return edit(origin) + remark;
  if (agent ?? process.env.FARHAND_ENDPOINT) return `export ${variable}${remark}`;
  return `${farhand} doctor --agent FILE  # or mend ${field || "the model"} in the source's default agent`;
}

function setVariable({ agent }: CureContext): string {
  const unset = agent && variablesOf(agent).find((name) => process.env[name] === undefined);
  return unset ? `export ${unset}=VALUE` : "export NAME=VALUE  # for serve, and start it again";
}

function edit(path: string): string {
  return `\${EDITOR:-vi} ${shellWord(path)}`;
}
