import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Scenario } from '../schema.js';
import { readDocuments, type ManifestDocument } from './documents.js';

const MANIFEST_FILE = /^(?!kustomization\.|\.).*\.(ya?ml|json)$/i;

/** Every object in `setup.manifests`. A folder stands for the YAML and JSON files directly in it. */
export async function readSetup({ setup }: Scenario): Promise<ManifestDocument[]> {
  const files = (await Promise.all((setup?.manifests ?? []).map(filesAt))).flat();
  return (await Promise.all(files.map(readDocuments))).flat();
}

async function filesAt(path: string): Promise<string[]> {
  const entry = await stat(path).catch(() => undefined);
  if (!entry?.isDirectory()) return [path];
  return (await readdir(path))
    .filter((name) => MANIFEST_FILE.test(name))
    .sort()
    .map((name) => join(path, name));
}
