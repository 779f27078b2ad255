import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError, messageOf } from '../process/errors.js';

/** Reads a user's file or pipe as UTF-8, or as its byte-order mark says. */
export async function readTextFile(path: string, maxMebibytes: number): Promise<string> {
  const maxBytes = maxMebibytes * 2 ** 20;
  const bytes = await buffer(createReadStream(path, { end: maxBytes })).catch((error: unknown) => {
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`, { cause: error });
  });
  if (bytes.length > maxBytes) throw new InputError(`${path} is larger than the limit of ${maxMebibytes} MiB.`);
  return legacyHookDecode(bytes, 'utf-8');
}
