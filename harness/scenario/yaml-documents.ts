// Reads any of the user's YAML or JSON, within limits that keep time and memory in step with its size.
import {
  isScalar,
  LineCounter,
  parseAllDocuments,
  visit,
  type Document,
  type DocumentOptions,
  type Node,
  type SchemaOptions,
} from 'yaml';
import { InputError, messageOf } from '../process/errors.js';

const MAX_ALIASES = 100;

interface YamlDocument {
  document: Document.Parsed;
  value: unknown;
  lineAt: (offset: number) => number;
}

interface Reading extends DocumentOptions, SchemaOptions {
  maxDepth: number;
}

/** Empty documents are left out. `place` names a line in errors. */
export function readYamlDocuments(
  text: string,
  place: (line: number) => string,
  { maxDepth, ...dialect }: Reading,
): YamlDocument[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refusal = (offset: number, message: string): InputError =>
    new InputError(`${place(lineAt(offset))}: ${message}`);
  const tooDeep = `values are nested more than ${maxDepth} deep, or an alias contains itself.`;

  // The library's own search for repeated keys takes quadratic time.
  const options = { lineCounter, prettyErrors: false, merge: true, stringKeys: true, uniqueKeys: false, ...dialect };
  const documents = parseAllDocuments(text.replace(/\r\n?/g, '\n'), options);
  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw refusal(fault.pos[0], tooDeep);
  const hint = text.includes('\u00a0') ? ' The text has no-break spaces: replace them with plain ones.' : '';
  if (fault) throw refusal(fault.pos[0], `not valid YAML or JSON: ${fault.message}.${hint}`);

  return documents
    .filter(({ contents }) => !isScalar(contents) || contents.source !== '')
    .map((document) => {
      const flaw = firstFlaw(document);
      if (flaw) throw refusal(flaw.node.range?.[0] ?? 0, flaw.message);
      let value: unknown;
      try {
        value = document.toJS({ maxAliasCount: MAX_ALIASES });
      } catch (error) {
        const remedy = `Define each anchor before its aliases, and use at most ${MAX_ALIASES}.`;
        throw refusal(document.range[0], `${messageOf(error)}. ${remedy}`);
      }
      if (deeperThan(maxDepth, value)) throw refusal(document.range[0], tooDeep);
      return { document, value, lineAt };
    });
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
