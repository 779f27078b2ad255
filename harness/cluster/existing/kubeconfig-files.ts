// Reads kubeconfigs by kubectl's rules, which client-node's loader does not follow: it refuses a name that two files
// share, drops `tokenFile`, quotes a broken file's secrets in its errors, and falls back to localhost.
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf } from '../../process/errors.js';
import { execPluginSchema } from './exec-plugin.js';

const clusterSchema = z.looseObject({ server: z.string(), 'proxy-url': z.string().optional() });
const userSchema = z.looseObject({ tokenFile: z.string().optional(), exec: execPluginSchema.nullish() });
const contextSchema = z.looseObject({ cluster: z.string(), user: z.string().optional() });

const entries = z.array(z.looseObject({ name: z.coerce.string() })).nullish();
const fileSchema = z.looseObject({ clusters: entries, users: entries, contexts: entries }).nullable();

/** A context's cluster and user as the file spells them, with every path absolute. */
export interface ContextEntries {
  cluster: z.infer<typeof clusterSchema>;
  user: z.infer<typeof userSchema>;
}

interface KubeconfigFile {
  path: string;
  content: z.infer<typeof fileSchema>;
}

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

export async function findContext(name: string, kubeconfig: string | undefined): Promise<ContextEntries> {
  const files = await readFiles(kubeconfig);
  const context = findEntry(files, 'context', name, contextSchema).value;
  const cluster = findEntry(files, 'cluster', context.cluster, clusterSchema);
  if (!context.user) return { cluster: withAbsolutePaths(cluster), user: {} };
  const user = findEntry(files, 'user', context.user, userSchema);
  const { exec } = user.value;
  if (exec?.command.includes('/')) exec.command = resolve(user.folder, exec.command);
  return { cluster: withAbsolutePaths(cluster), user: withAbsolutePaths(user) };
}

async function readFiles(kubeconfig: string | undefined): Promise<KubeconfigFile[]> {
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const paths = kubeconfig ? [kubeconfig] : listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const files = (await Promise.all(paths.map(readKubeconfig))).filter((file) => file !== undefined);
  if (files.length > 0) return files;
  throw new InputError(`There is no kubeconfig at ${paths.join(' or ')}. Name one with --kubeconfig.`);
}

async function readKubeconfig(path: string): Promise<KubeconfigFile | undefined> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new InputError(`The kubeconfig ${path} cannot be read: ${messageOf(error)}`);
  });
  if (text === undefined) return undefined;
  const document = parseDocument(text, { uniqueKeys: false, merge: true });
  const [error] = document.errors;
  // The parser's own message quotes the line, which may hold a token.
  if (error) throw new InputError(`${path}:${error.linePos?.[0].line ?? 1}: the kubeconfig is not valid YAML.`);
  return { path, content: validate(fileSchema, document.toJS(), `${path} is not a kubeconfig`) };
}

function findEntry<T>(
  files: readonly KubeconfigFile[],
  kind: 'context' | 'cluster' | 'user',
  name: string,
  schema: z.ZodType<T>,
): { value: T; folder: string } {
  const all = files.flatMap(({ path, content }) => (content?.[`${kind}s`] ?? []).map((entry) => ({ path, entry })));
  const found = all.find(({ entry }) => entry.name === name);
  if (!found) {
    const known = [...new Set(all.map(({ entry }) => entry.name))].join(', ') || 'none';
    const searched = files.map(({ path }) => path).join(' or ');
    throw new InputError(`There is no ${kind} "${name}" in ${searched}. The ${kind}s there: ${known}.`);
  }
  const value = validate(schema, found.entry[kind] ?? {}, `${found.path}: the ${kind} "${name}" is not valid`);
  return { value, folder: dirname(found.path) };
}

function validate<T>(schema: z.ZodType<T>, value: unknown, complaint: string): T {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const issues = error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new InputError(`${complaint}. ${issues.join('; ')}.`);
}

function withAbsolutePaths<T extends Record<string, unknown>>({ value, folder }: { value: T; folder: string }): T {
  const paths = PATH_KEYS.flatMap((key) => {
    const path = value[key];
    return typeof path === 'string' && path !== '' ? [[key, resolve(folder, path)] as const] : [];
  });
  return { ...value, ...Object.fromEntries(paths) };
}
