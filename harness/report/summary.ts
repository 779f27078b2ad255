import { plainText, type Table } from './document.js';
import type { Report } from './report.js';

/** The verdict or another headline, the reasons and a short table, as plain text for a terminal. */
export function renderSummary({ json, summaries }: Report, headline: string = json.verdict ?? 'no verdict'): string {
  const lines = [
    `${headline.toUpperCase()}: ${json.title}`,
    ...[...json.reasons, ...json.caveats].map((sentence) => `  ${sentence}`),
    ...summaries.flatMap((table) => ['', ...aligned(table)]),
  ];
  // A name from a cluster or a file must not be able to drive the terminal.
  return lines.map((line) => line.replace(/\p{Cc}+/gu, ' ')).join('\n');
}

function aligned({ columns, rows }: Table): string[] {
  const cells = [columns, ...rows].map((row) => row.map(plainText));
  const widths = columns.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd());
}
