import type { ConductFinding } from '../../run/own-controller.js';

/** The user's controller did something that fails the run, and going on would measure nothing of use. */
export class ControllerFailure extends Error {
  override readonly name = 'ControllerFailure';
  readonly findings: ConductFinding[];

  constructor(findings: ConductFinding[]) {
    super(findings.map(({ kind, detail }) => `${kind}: ${detail}`).join('\n'));
    this.findings = findings;
  }
}

/** On twin servers, each arm would see the other's writes. */
export class WritesOnTwins extends Error {
  override readonly name = 'WritesOnTwins';

  constructor() {
    super('The controller writes, so its arms cannot run side by side as twins.');
  }
}
