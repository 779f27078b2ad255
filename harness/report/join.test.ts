import { expect, test } from 'vitest';
import { assessComparison } from './comparison/assess.js';
import { comparisonOf } from './comparison/sides.js';
import { madeUpRun } from './fixtures/made-up-run.js';
import { join, speakingFor, type Part } from './join.js';

const passed: Part = {
  id: 'drills',
  title: 'Drills',
  controller: 'the built-in controller',
  verdict: 'pass',
  reasons: ['All passed.'],
  checks: { rollout: { ok: true, detail: 'Nothing lost.' } },
  answers: { safe: { tone: 'good', headline: 'Yes', sentences: ['The drills lost nothing.'] } },
  rehearsals: { 'gate-off': true },
  sections: [],
};
const failed: Part = {
  ...passed,
  id: 'bad-drills',
  verdict: 'fail',
  reasons: ['rollout lost 3 objects.'],
  checks: { rollout: { ok: false, detail: 'Lost 3.' } },
  answers: { safe: { tone: 'bad', headline: 'No', sentences: ['A drill lost objects.'] } },
  rehearsals: { 'gate-off': false },
};

function joined(others: Part[], run = madeUpRun()) {
  const parts = others.map((part) => speakingFor(run.controller.name, part));
  const report = join({ id: run.id, ...assessComparison(comparisonOf(run), [], parts) }, parts);
  const rows = report.sections.flatMap(({ blocks }) =>
    blocks.flatMap((block) => (block.type === 'table' ? block.rows : [])),
  );
  return { ...report, gateOff: rows.find(([step]) => String(step).includes('turn the gate off'))?.[1] };
}

test('drills that pass add to the answer on safety, and mark their steps as tested', () => {
  const { verdict, answers, gateOff } = joined([passed]);
  expect(verdict).toBe('pass');
  expect(answers.safe.sentences).toContain('The drills lost nothing.');
  expect(answers.safe.sentences.join()).not.toContain('were not tested');
  expect(gateOff).toMatchObject({ status: 'Tested' });
});

test('a failure in any run shows at the top, whatever passed before or after it', () => {
  const { verdict, reasons, answers, checks, gateOff } = joined([passed, failed, { ...passed, id: 'again' }]);
  expect(verdict).toBe('fail');
  expect(reasons).toEqual(['Run bad-drills: rollout lost 3 objects.']);
  expect(answers.safe.headline).toBe('No');
  expect(checks.rollout).toEqual({ ok: false, detail: 'Lost 3. (Run bad-drills.)' });
  expect(gateOff).toMatchObject({ status: 'Failed' });
});

test('drills of the built-in controller never vouch for another, but their failure still shows', () => {
  const own = madeUpRun();
  own.controller = { ...own.controller, name: 'widget-operator', builtIn: false };
  const { answers, caveats, gateOff } = joined([passed], own);
  expect(answers.safe.sentences).not.toContain('The drills lost nothing.');
  expect(caveats).toEqual([expect.stringContaining('does not vouch for widget-operator')]);
  expect(gateOff).toMatchObject({ status: 'Not tested' });
  expect(joined([failed], own).verdict).toBe('fail');
});

test("another run's pass gives a lone baseline no verdict", () => {
  expect(joined([passed], madeUpRun([], ['baseline'])).verdict).toBeNull();
});
