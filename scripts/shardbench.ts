#!/usr/bin/env node
import { main } from '../harness/cli/main.js';

await main(process.argv.slice(2));
