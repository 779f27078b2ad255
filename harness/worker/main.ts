// A worker as a local process: `node main.js KIND SCRATCH_FOLDER`, with the token as a line on standard input.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { SERVICES, type WorkerKind } from './kinds.js';
import { serve } from './serve.js';

const [kind, scratchFolder] = process.argv.slice(2) as [WorkerKind, string];
// Standard input closes when the coordinator dies, however it dies, and load must not outlive it.
const input = createInterface({ input: process.stdin }).once('close', () => process.exit());
const [token] = (await once(input, 'line')) as [string];
const port = await serve(await SERVICES[kind](scratchFolder), { token, host: '127.0.0.1', port: 0 });
process.stdout.write(`${port}\n`);
