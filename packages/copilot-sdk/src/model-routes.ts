import type { OpenRequest } from "@farhand/core/backend";
import type { CopilotRequestHandler } from "@github/copilot-sdk";

type CallModel = NonNullable<OpenRequest["callModel"]>;

/**
 * Sends a runtime's model requests to each chat's source. Every chat gets an endpoint on a host
 * that cannot exist, so that a request which missed the handler would go nowhere.
 */
export class ModelRoutes {
  readonly #routes = new Map<string, CallModel>();

  add(endpoint: string, callModel: CallModel): { endpoint: string } & Disposable {
    const host = `${crypto.randomUUID()}.invalid`;
    this.#routes.set(host, callModel);
    const remove = () => void this.#routes.delete(host);
    return { endpoint: `https://${host}${new URL(endpoint).pathname}`, [Symbol.dispose]: remove };
  }

  async handler(): Promise<CopilotRequestHandler> {
    const sdk = await import("@github/copilot-sdk");
    const routes = this.#routes;
    return new (class extends sdk.CopilotRequestHandler {
      protected override async sendRequest(request: Request, { signal }: { signal: AbortSignal }) {
        const { host, pathname, search } = new URL(request.url);
        const callModel = routes.get(host);
        if (!callModel)
          return new Response("This runtime calls only a chat's own model.", { status: 403 });
        const headers = Object.fromEntries(request.headers);
        return callModel({ path: pathname + search, headers, body: await request.text() }, signal);
      }
    })();
  }
}
