import { closest, distance } from 'fastest-levenshtein';

/** The remedy for a word that is not among `choices`: the one it resembles, or else all of them. */
export function suggest(word: string, choices: readonly string[], prefix = ''): string {
  const nearest = closest(word, choices);
  const resembles =
    distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3) ||
    (word.length > 2 && nearest.startsWith(word));
  return resembles ? `Did you mean ${prefix}${nearest}?` : `Choose from: ${choices.join(', ')}.`;
}
