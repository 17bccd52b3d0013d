import { FarhandClient } from "@farhand/client";
import { FarhandError } from "@farhand/core";
import type { ChatSettingsRequest } from "@farhand/core/api";
import { isLoopback } from "@farhand/core/support";
import { useProxyForFetch } from "./fetch-proxy.ts";
import { loopbackFetch } from "./fetches.ts";

/** Keeps what belongs to this machine from a source on another. */
class RemoteClient extends FarhandClient {
  override createChat: FarhandClient["createChat"] = (settings, options) =>
    super.createChat(portable(settings), options);

  override updateChat: FarhandClient["updateChat"] = (id, settings, signal) => {
    const changes = portable(settings);
    // Commands open a chat by giving it their variables. With nothing to give, a read-only token will do.
    const isEmpty = Object.values(changes).every((value) => value === undefined);
    return isEmpty ? this.getChat(id, signal) : super.updateChat(id, changes, signal);
  };
}

/**
 * Paths here mean nothing there. Variables go only with an agent from here: a definition that the
 * server sent could name any of this shell's.
 */
function portable(settings: ChatSettingsRequest = {}): ChatSettingsRequest {
  const variables = typeof settings.agent === "object" ? settings.variables : undefined;
  return { ...settings, origin: undefined, sourceCwd: undefined, variables };
}

/** The client for `--server`. The token is taken from no flag, which others could see. */
export function remoteClient(server: string): FarhandClient {
  const url = URL.parse(server);
  // No message quotes it: it may be a page's link, with the token in it.
  if (
    !url ||
    !/^https?:$/.test(url.protocol) ||
    url.username ||
    url.password ||
    url.search ||
    url.hash
  ) {
    const message =
      "--server takes an address such as https://host:7421. The token goes in FARHAND_TOKEN.";
    throw new FarhandError("invalid_input", message);
  }
  const isPlain = url.protocol === "http:";
  if (isPlain && !isLoopback(url.hostname)) {
    const message = `The token would reach ${url.host} in the clear. Use https://, or a tunnel to localhost.`;
    throw new FarhandError("invalid_input", message);
  }
  const token = process.env.FARHAND_TOKEN?.trim();
  if (!token || !/^[!-~]+$/.test(token)) {
    const message =
      "--server needs a token in FARHAND_TOKEN. Make one there with `farhand token create NAME`.";
    throw new FarhandError("unauthorized", message);
  }
  if (!isPlain) useProxyForFetch();
  return new RemoteClient({ url: url.href, token, fetch: isPlain ? loopbackFetch : undefined });
}
