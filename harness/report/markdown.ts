import { QUESTIONS, type Question } from './assessment.js';
import { plainText, type Block, type Inline, type Text, type Tone } from './document.js';
import type { Report } from './report.js';
import { verdictStatus } from './run-blocks.js';

const MARKS: Record<Tone, string> = { good: '✅ ', bad: '❌ ', unsure: '⚠️ ', neutral: '' };

/** GitHub-flavoured, to paste into a pull request or a ticket. */
export function renderMarkdown({ json, sections }: Report): string {
  const status = verdictStatus(json.verdict);
  const answers = Object.entries(QUESTIONS).map(([question, wording]) => {
    const { tone, headline, sentences } = json.answers[question as Question];
    return [
      `**${wording}** ${MARKS[tone]}${escape(headline)}.`,
      ...(sentences.length > 0 ? [list(sentences)] : []),
    ].join('\n\n');
  });
  const body = sections.flatMap(({ title, blocks }) => {
    const rendered = blocks.flatMap(block);
    return rendered.length > 0 ? [`## ${escape(title)}`, ...rendered] : [];
  });
  const paragraphs = [
    `# ${inline(status)}: ${escape(json.title)}`,
    ...json.caveats.map((caveat) => `> **${escape(caveat)}**`),
    list(json.reasons),
    ...answers,
    ...body,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function block(content: Block): string[] {
  switch (content.type) {
    case 'heading':
      return [`### ${escape(content.text)}`];
    case 'paragraph':
      return [line(content.text)];
    case 'list':
      return [list(content.items, content.ordered)];
    case 'facts':
      return [list(content.facts.map(([name, value]) => [{ strong: `${name}:` }, ' ', value].flat()))];
    case 'code': {
      const fence = backticksAround(content.text, 3);
      return [`${fence}\n${content.text}\n${fence}`];
    }
    case 'table':
      return [
        [row(content.columns), `|${' --- |'.repeat(content.columns.length)}`, ...content.rows.map(row)].join('\n'),
      ];
    case 'charts':
      return [];
  }
}

function list(items: readonly Text[], ordered = false): string {
  return items.map((item, index) => `${ordered ? `${index + 1}.` : '-'} ${line(item)}`).join('\n');
}

/** A pipe ends a cell even inside a code span. */
function row(cells: readonly Text[]): string {
  return `| ${cells.map((cell) => [cell].flat().map(inline).join('').replaceAll('|', '\\|')).join(' | ')} |`;
}

/** At the start of a line, more characters open a block. */
function line(text: Text): string {
  return [text]
    .flat()
    .map(inline)
    .join('')
    .trimStart()
    .replace(/^(\d+(?=[.)]\s)|(?=[-+=]))/, '$1\\');
}

function inline(part: Inline): string {
  if (typeof part === 'string' || 'aside' in part) return escape(plainText(part));
  if ('strong' in part) return `**${escape(part.strong)}**`;
  if ('status' in part) return MARKS[part.tone] + escape(part.status);
  const code = oneLine(part.code);
  const ticks = backticksAround(code, 1);
  return code.includes('`') ? `${ticks} ${code} ${ticks}` : ticks + code + ticks;
}

/** Also breaks what a forge would turn into a link or a mention, with a character of no width. */
function escape(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>&~#$]/g, '\\$&')
    .replace(/@(?=\w)|:(?=\/\/)|\bwww(?=\.)/gi, '$&&#8203;');
}

function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}

function backticksAround(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
}
