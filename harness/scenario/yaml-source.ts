import { isMap, isNode, isScalar, isSeq, type Document } from 'yaml';
import { InputError } from '../process/errors.js';
import type { Path } from './json-schema.js';
import { readYamlDocuments } from './yaml-documents.js';

const MAX_DEPTH = 32;

export interface YamlSource {
  value: unknown;
  /** The line of the deepest part of `path` that the text spells out. */
  lineOf(path: Path): number;
}

/** Parses one YAML or JSON document. `place` names a line of it in errors. */
export function parseYaml(text: string, place: (line: number) => string): YamlSource {
  const [first, second] = readYamlDocuments(text, place, { maxDepth: MAX_DEPTH });
  if (second) {
    const line = second.lineAt(second.document.range[0]);
    throw new InputError(`${place(line)}: a second document starts here. Keep one scenario in each file.`);
  }
  return { value: first?.value ?? null, lineOf: (path) => first?.lineAt(offsetOf(first.document, path)) ?? 1 };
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
