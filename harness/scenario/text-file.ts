import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { InputError, messageOf } from '../process/errors.js';

/** Reads a user's file or pipe in whichever encoding their editor or shell saved it, without a byte-order mark. */
export async function readTextFile(path: string, maxMebibytes: number): Promise<string> {
  const maxBytes = maxMebibytes * 2 ** 20;
  const bytes = await buffer(createReadStream(path, { end: maxBytes })).catch((error: unknown) => {
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`, { cause: error });
  });
  if (bytes.length > maxBytes) throw new InputError(`${path} is larger than the limit of ${maxMebibytes} MiB.`);
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}
