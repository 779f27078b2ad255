/** How an experiment tells the user where it is. */
export interface Progress {
  /** What is happening now. */
  step(label: string): void;
  /** How long the whole command still needs, from now. */
  expect(secondsLeft: number): void;
  /** Something that should stay on the screen. */
  notify(message: string): void;
  /** A yes-or-no question. Undefined if there is nobody to ask. */
  ask?(question: string, signal: AbortSignal): Promise<boolean | undefined>;
}
