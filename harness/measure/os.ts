// Readings from the kernel, which cost the measured process nothing. Those of another process need Linux's /proc.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';

/** Undefined where there is no such process, or no /proc. */
export function processCpuSeconds(pid: number | undefined): number | undefined {
  if (pid === undefined || !existsSync(`/proc/${pid}/schedstat`)) return undefined;
  // /proc/PID/stat moves in steps of 10 ms; each thread's schedstat is in nanoseconds.
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce((total, thread) => total + threadNanoseconds(pid, thread), 0) / 1e9;
}

/** The high-water mark of resident memory, which no spike is too short for. */
export function processPeakBytes(pid: number | undefined): number | undefined {
  return statusBytes(pid, /^VmHWM:\s*(\d+)/m);
}

export function processResidentBytes(pid: number): number | undefined {
  return statusBytes(pid, /^VmRSS:\s*(\d+)/m);
}

export function ownCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export function ownPeakBytes(): number {
  // On Linux, maxRSS starts at the size of the parent that forked this process.
  return processPeakBytes(process.pid) ?? process.resourceUsage().maxRSS * 1024;
}

/** Heap and external memory after a collection. Null unless Node runs with --expose-gc. */
export function settledBytes(): number | null {
  if (!globalThis.gc) return null;
  // Buffers that one collection frees are only counted as free after the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** Summed over the machine's cores. */
export function machineIdleSeconds(): number {
  return cpus().reduce((total, { times }) => total + times.idle, 0) / 1000;
}

function statusBytes(pid: number | undefined, line: RegExp): number | undefined {
  if (pid === undefined || !existsSync(`/proc/${pid}/status`)) return undefined;
  const kibibytes = line.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
}

function threadNanoseconds(pid: number, thread: string): number {
  try {
    return Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'latin1'));
  } catch {
    // It ended after it was listed.
    return 0;
  }
}
