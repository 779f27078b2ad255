/** How an experiment tells the user where it is. */
export interface Progress {
  /** What is happening now. */
  step(label: string): void;
  /** How long the whole command still needs, from now. */
  expect(secondsLeft: number): void;
  /** Something that should stay on the screen. */
  notify(message: string): void;
}
