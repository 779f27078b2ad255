import type { Tags } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../../process/errors.js';
import { readTextFile } from '../text-file.js';
import { readYamlDocuments } from '../yaml-documents.js';

const strings = z.record(z.string(), z.string());
const objectSchema = z.looseObject({
  apiVersion: z.string().regex(/^([a-z0-9.-]+\/)?[a-z0-9]+$/),
  kind: z.string().regex(/^[A-Za-z][A-Za-z0-9-]*$/),
  metadata: z
    .looseObject({
      name: z.string().optional(),
      namespace: z.string().optional(),
      labels: strings.optional(),
      annotations: strings.optional(),
    })
    .default({}),
});
export type WrittenObject = z.infer<typeof objectSchema>;

export interface ManifestDocument {
  object: WrittenObject;
  /** The file and line, for messages. */
  place: string;
}

const MAX_MEBIBYTES = 16;
// A definition whose schema embeds a Pod's is some 40 deep.
const MAX_DEPTH = 200;

/** Every object in a YAML or JSON file, with Lists unpacked. */
export async function readDocuments(path: string): Promise<ManifestDocument[]> {
  const text = await readTextFile(path, MAX_MEBIBYTES);
  const reading = { maxDepth: MAX_DEPTH, version: '1.1', customTags: asKubectlReads } as const;
  return readYamlDocuments(text, (line) => `${path}:${line}`, reading).flatMap(({ document, value, lineAt }) => {
    if (value === null) return [];
    const place = `${path}:${lineAt(document.contents?.range[0] ?? 0)}`;
    return itemsOf(withoutNulls(value, place)).map((item) => ({ object: checked(item, place), place }));
  });
}

/** YAML 1.1, where `0644` is octal and `no` is false, but with dates and `12:30` left as text. */
function asKubectlReads(tags: Tags): Tags {
  return tags.filter(
    (tag) => typeof tag === 'string' || (tag.tag !== 'tag:yaml.org,2002:timestamp' && tag.format !== 'TIME'),
  );
}

function withoutNulls(written: unknown, place: string): unknown {
  let json: string;
  try {
    json = JSON.stringify(written);
  } catch (error) {
    throw new InputError(`${place}: its aliases make it too large: ${messageOf(error)}.`);
  }
  // The server reads a null field as an absent one.
  return JSON.parse(json, function (this: unknown, _, value: unknown) {
    return value === null && !Array.isArray(this) ? undefined : value;
  });
}

/** The items of a typed list, as the server sends it, have no kind of their own. */
function itemsOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(itemsOf);
  const list = z
    .object({ apiVersion: z.string(), kind: z.string().endsWith('List'), items: z.array(z.looseObject({})) })
    .safeParse(value).data;
  if (!list) return [value];
  const implied = list.kind === 'List' ? {} : { apiVersion: list.apiVersion, kind: list.kind.replace(/List$/, '') };
  return list.items.flatMap((item) => itemsOf({ ...implied, ...item }));
}

// The messages quote no value, since a manifest may be a Secret.
function checked(value: unknown, place: string): WrittenObject {
  const { data, error } = objectSchema.safeParse(value);
  if (data) return data;
  const path = error.issues[0]?.path ?? [];
  throw new InputError(
    path[0] === 'metadata'
      ? `${place}: ${path.join('.')} must be ${path.length === 1 ? 'a mapping' : 'text (put it in quotes)'}.`
      : `${place}: this is not a Kubernetes object, since it has no valid ${String(path[0] ?? 'apiVersion')}. ` +
          'Give a manifest such as `kubectl get -o yaml` prints; render Helm charts and Kustomize folders first.',
  );
}
