// How several runs make one report: bad news from any of them shows at the top, and good news only where it applies.
import { mergeChecks, QUESTIONS, worstVerdict, type Answer, type Assessment, type Question } from './assessment.js';
import type { Section, Tone } from './document.js';
import { verdictStatus } from './run-blocks.js';

export interface Part extends Assessment {
  id: string;
}

interface Joined extends Required<
  Omit<Assessment, 'answers' | 'controller' | 'highlights' | 'rehearsals' | 'summary'>
> {
  answers: Record<Question, Answer>;
}

const WORST_FIRST: Tone[] = ['bad', 'unsure', 'good', 'neutral'];

/** What a run of one controller may say in a report on `controller`. */
export function speakingFor(controller: string, part: Part): Part {
  if (part.controller === undefined || part.controller === controller) return part;
  const foreign = `Run ${part.id} tested ${part.controller}, and does not vouch for ${controller}.`;
  const answers = Object.entries(part.answers).filter(([, { tone }]) => tone === 'bad');
  return {
    ...part,
    caveats: [...(part.caveats ?? []), foreign],
    answers: Object.fromEntries(answers),
    rehearsals: Object.fromEntries(Object.entries(part.rehearsals ?? {}).filter(([, wentWell]) => !wentWell)),
  };
}

export function join(leader: Part, others: Part[]): Joined {
  const parts = [leader, ...others];
  const objectors = others.filter(({ verdict }) => verdict !== null && verdict !== 'pass');
  // Another run's pass cannot give a verdict to a lone baseline.
  const verdict = worstVerdict([leader, ...objectors].map((part) => part.verdict));
  const objections = objectors.flatMap(({ id, reasons }) => reasons.map((reason) => `Run ${id}: ${reason}`));
  const ownReasons = objectors.length > 0 && (leader.verdict ?? 'pass') === 'pass' ? [] : leader.reasons;
  const questions = Object.keys(QUESTIONS) as Question[];
  return {
    title: leader.title,
    verdict,
    reasons: leader.verdict === verdict ? [...ownReasons, ...objections] : [...objections, ...ownReasons],
    caveats: parts.flatMap(({ caveats = [] }) => caveats),
    checks: mergeChecks(parts.map(({ id, checks }) => [id, checks])),
    answers: Object.fromEntries(
      questions.map((question) => [question, answerTo(question, parts)]),
    ) as Joined['answers'],
    sections: [...(others.length > 0 ? [contents(parts)] : []), ...parts.flatMap(({ sections }) => sections)],
    json: Object.fromEntries(parts.toReversed().flatMap(({ json = {} }) => Object.entries(json))),
  };
}

function answerTo(question: Question, parts: Part[]): Answer {
  const given = parts
    .flatMap(({ answers }) => answers[question] ?? [])
    .sort((a, b) => WORST_FIRST.indexOf(a.tone) - WORST_FIRST.indexOf(b.tone));
  const [worst] = given;
  if (!worst) return { tone: 'neutral', headline: 'Not tested', sentences: [] };
  const tested = given.filter(({ tone }) => tone !== 'neutral');
  return tested.length > 0 ? { ...worst, sentences: tested.flatMap(({ sentences }) => sentences) } : worst;
}

function contents(parts: Part[]): Section {
  const rows = parts.map(({ id, title, verdict }) => [title, { code: id }, verdictStatus(verdict)]);
  return { title: 'Runs in this report', blocks: [{ type: 'table', columns: ['What', 'Run', 'Verdict'], rows }] };
}
