import type { Resource } from '../../kube/resource.js';
import { InputError } from '../../process/errors.js';
import type { Scenario } from '../schema.js';
import { readDocuments, type ManifestDocument, type WrittenObject } from './documents.js';
import { definitionOf, isDefinition, resourceOf } from './resource-of.js';
import { readSetup } from './setup.js';

interface Template {
  resource: Resource;
  /** With nothing that belongs to one stored object. */
  objects: WrittenObject[];
  /** For a custom resource. */
  definition: ManifestDocument | undefined;
}

/** The objects of one kind in `objects.template`. Undefined if the scenario has none. */
export async function readTemplate(scenario: Scenario): Promise<Template | undefined> {
  const { template: path, crd, kind } = scenario.objects;
  if (path === undefined) return undefined;
  const documents = await readDocuments(path);
  const named = [...(crd === undefined ? [] : await readDocuments(crd)), ...documents].filter(isDefinition);
  const chosen = chooseKind(path, documents, kind, named);
  const [first] = chosen as [ManifestDocument];
  const definition =
    definitionOf(first.object, named) ?? definitionOf(first.object, (await readSetup(scenario)).filter(isDefinition));
  return {
    resource: resourceOf(first, definition),
    objects: chosen.map(({ object }) => anonymous(object)),
    definition,
  };
}

function chooseKind(
  path: string,
  documents: ManifestDocument[],
  kind: string | undefined,
  definitions: ManifestDocument[],
): ManifestDocument[] {
  const candidates = documents.filter((document) => !isDefinition(document));
  if (candidates.length === 0) {
    const remedy = documents.length > 0 ? ' A CustomResourceDefinition belongs in objects.crd.' : '';
    throw new InputError(`${path} holds no object to copy.${remedy}`);
  }
  const defined = candidates.filter(({ object }) => definitionOf(object, definitions));
  const wanted = candidates.filter(({ object }) => object.kind.toLowerCase() === kind?.toLowerCase());
  const chosen = kind !== undefined ? wanted : defined.length > 0 ? defined : candidates;
  if (chosen.length === 0) {
    throw new InputError(`objects.kind is ${String(kind)}, but ${path} holds only ${kindsIn(candidates).join(', ')}.`);
  }
  const kinds = kindsIn(chosen);
  if (kinds.length === 1) return chosen;
  const remedy = kind === undefined ? 'Choose one with objects.kind, or' : 'They differ in version or group, so';
  throw new InputError(`${path} holds more than one kind: ${kinds.join(', ')}. ${remedy} keep only one in the file.`);
}

function kindsIn(documents: ManifestDocument[]): string[] {
  return [...new Set(documents.map(({ object }) => `${object.kind} (${object.apiVersion})`))];
}

// Owner references would have the garbage collector delete the copies, and finalizers would keep them for ever.
function anonymous({ status, metadata: { labels, annotations }, ...content }: WrittenObject): WrittenObject {
  return { ...content, metadata: { labels, annotations } };
}
