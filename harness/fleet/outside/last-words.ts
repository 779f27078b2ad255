import { stripVTControlCharacters } from 'node:util';
import { NOT_SAVED } from '../../scenario/secrets.js';
import type { Tallied } from '../../worker/proxy/tally.js';

const CAUSE = /^(error|fatal|panic)\b/i;
const LINES = 12;
const LINE_LENGTH = 400;
// Shorter values, such as "1" or "info", would blot out ordinary words.
const MIN_SECRET_LENGTH = 6;

/** What is known of why a controller failed, as sentences that each start with a space. It is saved with the run. */
export function lastWords({ resources, forbidden }: Tallied, output: string, secrets: string[]): string {
  const watched = resources.filter((resource) => resource.watched).map(({ name }) => name);
  const scrubbed = secrets
    .flatMap((secret) => secret.split('\n'))
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, NOT_SAVED), stripVTControlCharacters(output));
  const lines = scrubbed.split('\n').filter((line) => line.trim() !== '');
  // A program often prints its usage, or a long trace, after the cause.
  const cause = lines.slice(0, -LINES).findLast((line) => CAUSE.test(line));
  return [
    resources.length + forbidden.length === 0 &&
      ' No request of its reached the proxy; it must use $KUBECONFIG or {kubeconfig}.',
    watched.length > 0 && ` It asked to watch ${watched.join(', ')}.`,
    forbidden.length > 0 && ` It got a 403 for: ${forbidden.join('; ')}.`,
    cause && ` It had printed: ${cause.slice(0, LINE_LENGTH)}\n`,
    lines.length > 0 &&
      ` Its output ended:${lines
        .slice(-LINES)
        .map((line) => `\n  ${line.slice(0, LINE_LENGTH)}`)
        .join('')}`,
  ]
    .filter(Boolean)
    .join('');
}
