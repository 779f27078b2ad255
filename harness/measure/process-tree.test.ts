import { expect, test } from 'vitest';
import { Workspace } from '../process/workspace.js';
import { treeUsage } from './process-tree.js';

const BURN = 'while (process.cpuUsage().user < 4e5);';
const HOLD = "globalThis.held = Buffer.alloc(2e8, 1); console.log('ready'); setInterval(() => {}, 1e3);";

test.runIf(process.platform === 'linux')("counts an ended child's CPU and a living one's memory", async () => {
  await using workspace = await Workspace.create();
  const wrapper = workspace.spawn('wrapper', 'sh', [
    '-c',
    '"$0" -e "$1"; "$0" -e "$2"; exit',
    process.execPath,
    BURN,
    HOLD,
  ]);
  await wrapper.firstLine;
  const { cpuSeconds, residentBytes, peakBytes } = treeUsage(wrapper.pid)!;
  expect(cpuSeconds).toBeGreaterThan(0.39);
  expect(Math.min(residentBytes, peakBytes)).toBeGreaterThan(2e8);
});
