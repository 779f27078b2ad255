export const EXIT_CODES = {
  /** Also a command with no verdict that succeeded. */
  pass: 0,
  fail: 1,
  'bad-input': 2,
  inconclusive: 3,
  invalid: 4,
  'could-not-run': 5,
  interrupted: 130,
} as const;

export type Outcome = keyof typeof EXIT_CODES;
