// What one run contributes to a report, alone or joined to others. A new kind of run needs a schema in run/kinds.ts
// and a function that returns an Assessment in report/kinds.ts; verdicts, answers and rendering then follow.
import type { Verdict } from '../run/envelope.js';
import type { Highlight, Section, Table, Tone } from './document.js';

export interface Check {
  ok: boolean;
  detail: string;
}
export type Checks = Record<string, Check>;

export const QUESTIONS = {
  worth: 'Is it worth it?',
  safe: 'Is it safe?',
  available: 'Is it available on the target cluster?',
} as const;
export type Question = keyof typeof QUESTIONS;

export interface Answer {
  /** `neutral` is "not tested". Of several runs' answers, the worst tone gives the headline. */
  tone: Tone;
  /** A few words: "Yes", "No: objects were lost". */
  headline: string;
  sentences: string[];
}

/** The steps of the rollout plan that a drill or a preflight can try. */
export type RolloutStep = 'gate-on' | 'canary' | 'selectors-on' | 'selectors-off' | 'gate-off';
/** For each step that was tried, whether it went well. */
export type Rehearsals = Partial<Record<RolloutStep, boolean>>;

export interface Assessment {
  /** Heads the report when this run leads it: "Drills of the built-in controller". */
  title: string;
  /** The controller that the run speaks for. Its good news is dropped from a comparison of another one. */
  controller?: string;
  /** Null for a healthy run that judges nothing. */
  verdict: Verdict | null;
  reasons: string[];
  /** What a reader must know before trusting the verdict; shown right under it. */
  caveats?: string[];
  /** Up to four. Only the leading run's are shown, and only in HTML. */
  highlights?: Highlight[];
  checks: Checks;
  answers: Partial<Record<Question, Answer>>;
  rehearsals?: Rehearsals;
  sections: Section[];
  /** The short tables for the terminal. */
  summary?: Table | Table[];
  /** Further top-level fields of report.json, under names of the kind's own. */
  json?: Record<string, unknown>;
}

export const VERDICT_TONES: Record<Verdict, Tone> = {
  pass: 'good',
  fail: 'bad',
  inconclusive: 'unsure',
  invalid: 'bad',
};

export function worstVerdict(verdicts: readonly (Verdict | null)[]): Verdict | null {
  return (['invalid', 'fail', 'inconclusive', 'pass'] as const).find((verdict) => verdicts.includes(verdict)) ?? null;
}

/** A check that holds unless there are faults, of which the first is spelled out. */
export function checkOf(faults: readonly string[], healthy: string): Check {
  const [first, ...others] = faults;
  if (first === undefined) return { ok: true, detail: healthy };
  return { ok: false, detail: others.length > 0 ? `${first} (And ${others.length} more like it.)` : first };
}

export function failures(checks: Checks): string[] {
  return Object.entries(checks).flatMap(([name, { ok, detail }]) => (ok ? [] : [`${name}: ${detail}`]));
}

/** Checks of several runs under one set of names. A name fails if it fails in any run, and then names that run. */
export function mergeChecks(byRun: readonly [id: string, checks: Checks][]): Checks {
  const merged = new Map<string, Check>();
  for (const [id, checks] of byRun) {
    for (const [name, { ok, detail }] of Object.entries(checks)) {
      const known = merged.get(name);
      if (known && (ok || !known.ok)) continue;
      merged.set(name, { ok, detail: ok || byRun.length === 1 ? detail : `${detail} (Run ${id}.)` });
    }
  }
  return Object.fromEntries(merged);
}
