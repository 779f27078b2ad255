import { join } from 'node:path';
import { rename, rm, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint, RefreshingEndpoint } from '../../kube/endpoint.js';

const REFRESH_MS = 1000;

/**
 * An endpoint that can be sent to workers. Its credentials are kept fresh in `folder`. Disposal removes that folder,
 * because the workspace around it stays when the run's namespaces could not be deleted.
 */
export async function shareCredentials(
  source: RefreshingEndpoint,
  folder: string,
  onFailure: (error: unknown) => void,
): Promise<{ endpoint: Endpoint } & AsyncDisposable> {
  const file = join(folder, 'credentials.json');
  const stop = new AbortController();
  let written: string | undefined;
  const refresh = async (): Promise<void> => {
    const text = JSON.stringify(await source.credentials());
    if (text === written || stop.signal.aborted) return;
    await writeFile(`${file}.next`, text, { mode: 0o600 });
    await rename(`${file}.next`, file);
    written = text;
  };
  const keepFresh = async (): Promise<void> => {
    for (;;) {
      await sleep(REFRESH_MS, undefined, { signal: stop.signal });
      await refresh();
    }
  };

  await refresh();
  keepFresh().catch((error: unknown) => stop.signal.aborted || onFailure(error));
  return {
    endpoint: { ...source, credentials: { file } },
    [Symbol.asyncDispose]() {
      stop.abort();
      return rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
