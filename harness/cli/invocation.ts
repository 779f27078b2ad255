/** What every command is given, beside its own arguments. */
export interface Invocation {
  /** Everything after `shardbench`. */
  args: string[];
  /** Aborts on SIGINT, SIGTERM or SIGHUP. */
  signal: AbortSignal;
}
