import { isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, visit, type Document, type Node } from 'yaml';
import { InputError, messageOf } from '../process/errors.js';
import type { Path } from './json-schema.js';

const MAX_DEPTH = 32;
const MAX_ALIASES = 100;

export interface YamlSource {
  value: unknown;
  /** The line of the deepest part of `path` that the text spells out. */
  lineOf(path: Path): number;
}

/** Parses one YAML or JSON document. `place` names a line of it in errors. */
export function parseYaml(text: string, place: (line: number) => string): YamlSource {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refusal = (offset: number, message: string): InputError =>
    new InputError(`${place(lineAt(offset))}: ${message}`);
  const tooDeep = `values are nested more than ${MAX_DEPTH} deep, or an alias contains itself.`;

  // The library's own search for repeated keys takes quadratic time.
  const options = { lineCounter, prettyErrors: false, merge: true, stringKeys: true, uniqueKeys: false };
  const documents = parseAllDocuments(text.replace(/\r\n?/g, '\n'), options);
  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw refusal(fault.pos[0], tooDeep);
  const hint = text.includes('\u00a0') ? ' The text has no-break spaces: replace them with plain ones.' : '';
  if (fault) throw refusal(fault.pos[0], `not valid YAML or JSON: ${fault.message}.${hint}`);

  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.source !== '');
  if (second) throw refusal(second.range[0], 'a second document starts here. Keep one scenario in each file.');
  if (!document) return { value: null, lineOf: () => 1 };

  const flaw = firstFlaw(document);
  if (flaw) throw refusal(flaw.node.range?.[0] ?? 0, flaw.message);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw refusal(0, `${messageOf(error)}. Define each anchor before its aliases, and use at most ${MAX_ALIASES}.`);
  }
  if (deeperThan(MAX_DEPTH, value)) throw refusal(0, tooDeep);
  return { value, lineOf: (path) => lineAt(offsetOf(document, path)) };
}

function firstFlaw(document: Document): { node: Node; message: string } | undefined {
  const flaws: { node: Node; message: string }[] = [];
  const stopAt = (node: Node, message: string): symbol => {
    flaws.push({ node, message });
    return visit.BREAK;
  };
  let aliases = 0;
  visit(document, {
    Alias: (_, node) =>
      ++aliases > MAX_ALIASES ? stopAt(node, `too many aliases. Use at most ${MAX_ALIASES}.`) : undefined,
    Scalar: (_, node) =>
      node.source?.includes('\ufffd')
        ? stopAt(node, 'this value is not valid UTF-8. Save the file as UTF-8.')
        : undefined,
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const repeat = items
        .map(({ key }) => key)
        .filter(isScalar)
        .find(({ value }) => seen.size === seen.add(value).size);
      return repeat && stopAt(repeat, `${String(repeat.value)} is given twice. Keep one.`);
    },
  });
  return flaws[0];
}

function deeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => deeperThan(depth - 1, child));
}

function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const last = path.at(-1);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === last)?.key
    : isSeq(parent) && parent.items[Number(last)];
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, parentPath);
}
