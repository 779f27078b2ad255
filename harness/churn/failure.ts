import { messageOf } from '../process/errors.js';

const MAX_LENGTH = 500;
// A value that is not quoted may be a whole structure, whose end cannot be told.
const QUOTED_VALUE = /((?:Invalid|Unsupported|Duplicate) value|Not found): (?:"(?:[^"\\]|\\.)*"|-?\d+|.*)/g;

/** Why the server refused a write, without the parts of the object that it quotes, since this is saved with the run. */
export function reasonWithoutContent(error: unknown): string {
  // Later lines can hold a diff of the object.
  const [line = ''] = messageOf(error).split('\n');
  return line.replace(QUOTED_VALUE, '$1').slice(0, MAX_LENGTH);
}
