// A process and all that it has started, read from Linux's /proc.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { processCpuSeconds, processPeakBytes, processResidentBytes } from './os.js';
import { sum } from './samples.js';

export interface TreeUsage {
  /** With that of descendants which have ended and been waited for. */
  cpuSeconds: number;
  residentBytes: number;
  /** The sum of each living process's high-water mark. */
  peakBytes: number;
}

interface Stat {
  pid: number;
  parent: number;
  session: number;
  ownSeconds: number;
  endedChildrenSeconds: number;
}

// USER_HZ, which is the same on every architecture that Node runs on.
const TICKS_PER_SECOND = 100;

/** `leader` heads a session, so that orphans can be found too. Undefined with no such process, or no /proc. */
export function treeUsage(leader: number | undefined): TreeUsage | undefined {
  if (leader === undefined || !existsSync(`/proc/${leader}/stat`)) return undefined;
  const all = readdirSync('/proc').flatMap((name) =>
    /^\d+$/.test(name) ? (unlessEnded(() => statOf(name)) ?? []) : [],
  );
  const tree = new Set(all.filter(({ session }) => session === leader));
  for (const { pid } of tree) for (const child of all) if (child.parent === pid) tree.add(child);
  const total = (read: (stat: Stat) => number | undefined): number =>
    sum([...tree].map((stat) => unlessEnded(() => read(stat)) ?? 0));
  return {
    // The finer count leaves out threads that have ended.
    cpuSeconds: total(
      (stat) => Math.max(stat.ownSeconds, processCpuSeconds(stat.pid) ?? 0) + stat.endedChildrenSeconds,
    ),
    residentBytes: total(({ pid }) => processResidentBytes(pid)),
    peakBytes: total(({ pid }) => processPeakBytes(pid)),
  };
}

function statOf(pid: string): Stat {
  const text = readFileSync(`/proc/${pid}/stat`, 'latin1');
  // Numbered as in proc(5). The second is the program's name, which may hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  return {
    pid: Number(pid),
    parent: field(4),
    session: field(6),
    ownSeconds: (field(14) + field(15)) / TICKS_PER_SECOND,
    endedChildrenSeconds: (field(16) + field(17)) / TICKS_PER_SECOND,
  };
}

function unlessEnded<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
