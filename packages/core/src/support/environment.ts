export type Environment = Record<string, string | undefined>;

/** What a shell needs in order to work, and a runtime to reach its model. No credentials. */
const allowed = new Set(
  `PATH HOME USER LOGNAME SHELL TERM LANG LANGUAGE TZ TMPDIR
   XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR
   DBUS_SESSION_BUS_ADDRESS
   HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
   COPILOT_HOME COPILOT_OFFLINE COPILOT_GH_HOST GH_HOST GH_CONFIG_DIR
   SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH
   APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PSMODULEPATH`.split(/\s+/),
);

/** The part of an environment that a process started for an agent may inherit. */
export function allowedEnvironment(inherited: Environment): Environment {
  return Object.fromEntries(
    Object.entries(inherited).filter(
      ([name]) => allowed.has(name.toUpperCase()) || name.startsWith("LC_"),
    ),
  );
}
