import type { CopilotRequestHandler } from "@github/copilot-sdk";

/**
 * Sends a runtime's model requests to each chat's source. Every chat gets an endpoint on a host
 * that cannot exist, so that a request which missed the handler would go nowhere.
 */
export class ModelRoutes {
  readonly #routes = new Map<string, typeof fetch>();

  add(endpoint: string, send: typeof fetch): { endpoint: string } & Disposable {
    const host = `${crypto.randomUUID()}.invalid`;
    this.#routes.set(host, send);
    const remove = () => void this.#routes.delete(host);
    return { endpoint: `https://${host}${new URL(endpoint).pathname}`, [Symbol.dispose]: remove };
  }

  async handler(): Promise<CopilotRequestHandler> {
    const sdk = await import("@github/copilot-sdk");
    const routes = this.#routes;
    return new (class extends sdk.CopilotRequestHandler {
      protected override async sendRequest(request: Request, { signal }: { signal: AbortSignal }) {
        const send = routes.get(new URL(request.url).host);
        if (send) return send(request, { signal });
        return new Response("This runtime calls only a chat's own model.", { status: 403 });
      }
    })();
  }
}
