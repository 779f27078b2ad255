import { randomBytes } from 'node:crypto';
import { appendFileSync, closeSync } from 'node:fs';
import { CannotRunError, messageOf } from '../process/errors.js';
import { openNameless } from '../process/nameless-file.js';

// About twice what a standard run and its reports take.
const RESERVED_BYTES = 512_000;

/** Holds disk space until it is disposed, so that a run can still be saved when the disk has filled up meanwhile. */
export function reserveSpace(folder: string): Disposable {
  const file = openNameless(folder);
  try {
    // Random, since a file system that compresses would keep zeros in no space.
    appendFileSync(file, randomBytes(RESERVED_BYTES));
  } catch (error) {
    closeSync(file);
    throw new CannotRunError(
      `A run needs about ${RESERVED_BYTES / 1000} kB for its results in ${folder}: ${messageOf(error)}. ` +
        'Free some space, or choose another folder with --out.',
    );
  }
  return { [Symbol.dispose]: () => closeSync(file) };
}
