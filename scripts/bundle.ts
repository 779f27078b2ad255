// The last step of the build: the workers as one file, which reaches Pods in a ConfigMap.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'rolldown';
import { packagePath } from '../harness/process/package.js';
import { replaceFile } from '../harness/run/files.js';
import { BUNDLE_NAME } from '../harness/worker/pod/contract.js';

const CONFIG_MAP_BYTES = 1024 * 1024;

const folder = packagePath('dist', 'harness', 'worker', 'pod');
const {
  output: [{ code, moduleIds }],
} = await build({
  input: join(folder, 'main.js'),
  platform: 'node',
  write: false,
  // Names stay, so that a stack trace in a Pod's last words can be read.
  output: { codeSplitting: false, minify: true, keepNames: true, comments: false },
});
const bundle = `${code}\n/*\n${(await licences(moduleIds)).replaceAll('*/', '* /')}*/\n`;
const bytes = Buffer.byteLength(bundle);
if (bytes > CONFIG_MAP_BYTES) throw new Error(`The workers' bundle is ${bytes} bytes, too large for a ConfigMap.`);
await replaceFile(join(folder, BUNDLE_NAME), bundle);

/** Of the libraries in the bundle, whose licences must go wherever it does. */
async function licences(files: string[]): Promise<string> {
  const libraries = new Set(files.flatMap((file) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  let text = '';
  for (const library of [...libraries].sort()) {
    text += `This file includes ${String(library.split('/node_modules/').at(-1))}.\n\n`;
    for (const name of (await readdir(library)).filter((each) => /^(licen[cs]e|notice)/i.test(each))) {
      text += `${await readFile(join(library, name), 'utf8')}\n`;
    }
  }
  return text;
}
