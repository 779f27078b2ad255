import { readFileSync } from 'node:fs';

export const job: unknown = JSON.parse(readFileSync(process.env.JOB ?? '', 'utf8'));
