// Figures for people. Nothing here depends on the machine's locale or time zone, so reports rebuild byte for byte.
import type { Unit } from '../scenario/metrics.js';
import type { Interval } from './statistics.js';

const significant = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3, signDisplay: 'negative' });
const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const conjunction = new Intl.ListFormat('en-GB');
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

/** Three significant digits, and every digit before the point. */
export function formatNumber(value: number): string {
  return (Math.abs(value) >= 1000 ? whole : significant).format(value);
}

export function formatValue(value: number, unit: Unit): string {
  const size = Math.abs(value);
  switch (unit) {
    case 'bytes':
    case 'bytes/s': {
      const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, size * 1.0005)) / 3));
      return `${formatNumber(value / 1000 ** power)} ${BYTE_UNITS[power] ?? ''}${unit === 'bytes' ? '' : '/s'}`;
    }
    case 'cores':
      return size < 1 ? `${formatNumber(value * 1000)} millicores` : countOf(value, 'core');
    case 'cpu-seconds':
      return `${formatNumber(value)} CPU-s`;
    case 'seconds':
      return size < 1 && size > 0 ? `${formatNumber(value * 1000)} ms` : `${formatNumber(value)} s`;
    case 'count':
      return formatNumber(value);
    case 'ratio':
      // A coverage of 0.9998 must not read as 1.
      return size < 1 && size > 0.999 ? String(Math.floor(value * 1e6) / 1e6) : formatNumber(value);
  }
}

/** A ratio as a change: 0.25 is "-75%". */
export function formatChange(ratio: number): string {
  const percent = Number(((ratio - 1) * 100).toFixed(1));
  return `${percent > 0 ? '+' : ''}${formatNumber(percent)}%`;
}

/** The same without its sign, for a sentence that gives the direction. */
export function formatSizeOfChange(ratio: number): string {
  return formatChange(ratio).replace(/^[-+]/, '');
}

export function formatDuration(seconds: number): string {
  const rounded = Math.round(seconds);
  if (rounded < 120) return `${rounded} s`;
  return `${Math.floor(rounded / 60)} min${rounded % 60 === 0 ? '' : ` ${rounded % 60} s`}`;
}

export function formatDate(isoDate: string): string {
  return `${isoDate.slice(0, 10)} ${isoDate.slice(11, 16)} UTC`;
}

/** "1 trial", "5,000 objects". */
export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function listOf(items: readonly string[]): string {
  return conjunction.format(items);
}

export function capitalised(text: string): string {
  return /^p\d/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** A command line that a POSIX shell reads back as the same arguments. */
export function formatCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

/** "-2% (-4% to +1%)". */
export function formatInterval(interval: Interval, format: (value: number) => string): string {
  const range = formatRange(interval, format);
  return range ? `${format(interval.estimate)} (${range})` : format(interval.estimate);
}

/** "-4% to +1%"; empty where there is no interval. */
export function formatRange({ low, high }: Interval, format: (value: number) => string): string {
  return low === null ? '' : `${format(low)} to ${format(high)}`;
}
