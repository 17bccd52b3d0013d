import { FarhandError } from "@farhand/core";
import { modelListSchema } from "@farhand/core/api";
import {
  backendNames,
  type LoginStep,
  loginStepSchema,
  signInStatusSchema,
} from "@farhand/core/backend";
import type { GitHubAuth } from "@farhand/github-auth";
import { z } from "zod";
import type { ApiSource } from "./api-source.ts";
import { type Route, route } from "./route.ts";

const listsSchema = z.object({ backends: z.array(modelListSchema) });
const placeSchema = z.object({
  worker: z.string().optional(),
  backend: z.enum(backendNames).optional(),
});

/** The source's GitHub sign-in, the workers that may use it, and the models that it opens. */
export function signInRoutes(source: ApiSource, given: GitHubAuth | undefined): Route[] {
  const auth = () => {
    if (given) return given;
    throw new FarhandError("unsupported", "This source keeps no GitHub sign-in.");
  };
  /** A machine has one sign-in, so a new attempt replaces the last. */
  let attempt: Awaited<ReturnType<GitHubAuth["start"]>> | undefined;
  const poll = async (): Promise<LoginStep> => {
    if (!attempt) return { state: "expired" };
    const { userCode, verificationUri } = attempt;
    const step = await attempt.poll();
    return step.state === "pending" ? { ...step, userCode, verificationUri } : step;
  };
  return [
    route("GET /login", {
      name: "readLogin",
      summary: "Says who the source is signed in to GitHub as",
      scope: "full",
    }).json(z.object({ status: signInStatusSchema.optional() }), async () => ({
      status: await auth().status(),
    })),

    route("POST /login", {
      name: "startLogin",
      summary: "Starts the device flow; with no client id, takes the sign-in of copilot or gh",
      body: z.strictObject({ host: z.string().optional() }),
    }).json(loginStepSchema, async ({ body }): Promise<LoginStep> => {
      if (!auth().settings.clientId) return { state: "done", status: await auth().adopt(body) };
      attempt = await auth().start(body);
      return poll();
    }),

    route("POST /login/poll", {
      name: "pollLogin",
      summary: "Says how far the device flow has come",
    }).json(loginStepSchema, poll),

    route("DELETE /login", { name: "logout", summary: "Deletes the stored login" }).done(() => {
      attempt = undefined;
      return auth().logout();
    }),

    route("PUT /workers/:name/login", {
      name: "shareLogin",
      summary: "Allows or forbids a worker the use of the source's sign-in",
      body: z.strictObject({ shared: z.boolean() }),
    }).done(({ params, body }) => source.shareLogin(params.name, body.shared)),

    route("GET /models", {
      name: "listModels",
      summary: "Lists the models of each back end, on a worker or on the source",
      // It starts processes.
      scope: "full",
      query: placeSchema,
    }).json(listsSchema, async ({ query }) => ({
      backends: await source.models(query.worker ?? null, { backend: query.backend }),
    })),

    route("POST /models/verify", {
      name: "verifyModels",
      summary: "The same, after trying each of copilot-api's. That spends quota",
      body: placeSchema,
    }).json(listsSchema, async ({ body }) => ({
      backends: await source.models(body.worker ?? null, { backend: body.backend, verify: true }),
    })),
  ];
}
