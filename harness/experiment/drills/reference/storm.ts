import type { Storm } from '../../../run/drills.js';
import type { Stage } from '../stage.js';
import { DrillFailure, InvalidDrill } from '../subject.js';
import type { History, Logged } from './history.js';

interface Expiry {
  sinceMs: number;
  watches: number;
  listBudget: number | null;
}

/** Waits for the lists that follow an expiry, and measures them. */
export async function stormSince(
  stage: Stage,
  history: History,
  { sinceMs, watches, listBudget }: Expiry,
): Promise<Storm> {
  const expirations = (): Logged<'refused'>[] =>
    history.of('refused').filter(({ atMs, code }) => atMs >= sinceMs && code === 410);
  const lists = (): Logged<'listed'>[] => history.of('listed').filter(({ startMs }) => startMs >= sinceMs);
  if (!(await stage.until(() => expirations().length > 0 && lists().length >= watches))) {
    if (expirations().length === 0) throw new InvalidDrill('The server sent no 410.');
    throw new DrillFailure('no-relist', `${watches} watches expired, and only ${lists().length} lists followed.`);
  }
  const listed = lists();
  const peakLists = Math.max(
    ...listed.map(({ startMs }) => listed.filter((other) => other.startMs <= startMs && startMs < other.atMs).length),
  );
  if (peakLists > (listBudget ?? Infinity)) {
    throw new DrillFailure('over-budget', `${peakLists} lists ran at once, and the budget is ${String(listBudget)}.`);
  }
  return {
    listBudget,
    peakLists,
    recoverySeconds: Math.round(Math.max(...listed.map(({ atMs }) => atMs)) - sinceMs) / 1000,
  };
}
