import { z } from 'zod';
import { scenarioSchema } from './schema.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Where a value sits in a scenario: `['limits', 'event.lag.p99', 'max']`. */
export type Path = readonly PropertyKey[];

/** What editors read to complete a scenario file. */
export function scenarioJsonSchema(): JsonSchema {
  return { title: 'shardbench scenario', ...z.toJSONSchema(scenarioSchema, { io: 'input', target: 'draft-7' }) };
}

/** The keys that may stand under `path`, and what the setting there means. */
export function settingAt(path: Path): { keys: string[]; description: string | undefined } {
  const schemas = path.reduce<JsonSchema[]>(
    (parents, key) =>
      parents.flatMap((parent) => alternatives(parent.properties?.[String(key)] ?? parent.additionalProperties)),
    [scenarioJsonSchema()],
  );
  return {
    keys: schemas.flatMap(({ properties, propertyNames }) =>
      properties
        ? Object.keys(properties)
        : alternatives(propertyNames).flatMap((names) => names.enum?.map(String) ?? []),
    ),
    description: schemas.find((schema) => schema.description)?.description,
  };
}

function alternatives(schema: JsonSchema | boolean | undefined): JsonSchema[] {
  return typeof schema === 'object' ? [schema, ...(schema.anyOf ?? []).flatMap(alternatives)] : [];
}
