import { type ChatClient, FarhandError, toErrorInfo } from "@farhand/core";
import { choiceOf, type ModelList } from "@farhand/core/api";
import type { ClientInfo, ModelQuery } from "@farhand/core/backend";
import { backendNames } from "@farhand/core/definition";

/** Probing a large catalogue, four models at a time, takes a while. */
const patienceMs = { list: 30_000, verify: 300_000 };

/** The models of each back end that a client has. One that fails does not hide the others. */
export async function listModels(
  client: ChatClient,
  { backends }: ClientInfo,
  query: Partial<ModelQuery>,
): Promise<ModelList[]> {
  const signal = AbortSignal.timeout(query.verify ? patienceMs.verify : patienceMs.list);
  const present = (query.backend ? [query.backend] : backendNames).filter((name) =>
    backends ? name in backends : name === "github-copilot",
  );
  return Promise.all(
    present.map(async (backend): Promise<ModelList> => {
      try {
        const models = await client.models?.({ ...query, backend }, signal);
        return {
          backend,
          models: models?.map((model) => ({ ...model, choice: choiceOf(backend, model.id) })),
        };
      } catch (error) {
        const late =
          signal.aborted && new FarhandError("runtime_failed", "It did not answer in time.");
        return { backend, error: toErrorInfo(late || error) };
      }
    }),
  );
}
