// Each class is one way for a command to end early; the CLI gives each its exit code.

/** The user's input is wrong, and nothing was started. The message names the place, the value and the remedy. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Something that the run needs is missing or broken: a program, a cluster, the disk. */
export class CannotRunError extends Error {
  override readonly name = 'CannotRunError';
}

/** The run stopped measuring what it claims to. `check` names the validity check that this fails. */
export class InvalidRunError extends Error {
  override readonly name = 'InvalidRunError';
  readonly check: string;

  constructor(check: string, message: string) {
    super(message);
    this.check = check;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasErrno(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
