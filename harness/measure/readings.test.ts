import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packagePath } from '../process/package.js';
import { seeded } from '../sharding/fixtures/fuzz.js';
import { samplesOf } from './prometheus.js';
import { percentile, sumIfComplete } from './samples.js';
import { isSameProcess, parseScrape } from './scrape.js';
import { stormSeries } from './storm-series.js';

test('the metrics parser reads back any labels and values, and only of the name asked for', () => {
  const labelValue = fc.string({ unit: fc.constantFrom(...'"\\\n{},= né1#') });
  const labels = fc.dictionary(fc.stringMatching(/^[a-z]\w{0,5}$/), labelValue);
  const sample = fc.record({ labels, value: fc.double({ noNaN: true }).filter((value) => !Object.is(value, -0)) });
  const line = (name, { labels, value }) => {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}=${JSON.stringify(text)}`);
    return `${name}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${String(value).replace(/^Inf/, '+Inf').replace('inity', '')}\n`;
  };
  fc.assert(
    fc.property(fc.array(sample), (samples) => {
      const text = samples.map(
        (each) => `# HELP up 1\n${line('up', each)}${line('up_sum', each)}${line('x_up', each)}`,
      );
      expect(samplesOf(text.join(''), 'up')).toEqual(samples);
    }),
    seeded,
  );
});

test('the metrics parser is not misled by other lines, whatever they hold', () => {
  const junk = fc.array(fc.constantFrom(...'{}",=\\ #\t1', 'up', 'up{', 'NaN'), { maxLength: 20 });
  const others = fc.array(junk.map((pieces) => pieces.join('')).filter((line) => !/^up[{ ]/.test(line)));
  fc.assert(
    fc.property(others, others, (before, after) => {
      const text = [...before, 'up{a="b"} 2 1700000000000', ...after].join('\n');
      expect(samplesOf(text, 'up')).toEqual([{ labels: { a: 'b' }, value: 2 }]);
    }),
    seeded,
  );
});

const scrapeOf = (started, cpu, ...lines) =>
  parseScrape([`process_start_time_seconds ${started}`, `process_cpu_seconds_total ${cpu}`, ...lines].join('\n'));

test('a series that is not born yet is zero, and a metric that is missing is unknown', () => {
  const ok = 'apiserver_request_total{code="200"} 9';
  expect(scrapeOf(1, 1, ok).rejected).toBe(0);
  expect(scrapeOf(1, 1, ok, 'apiserver_request_total{code="429"} 3').rejected).toBe(3);
  expect(scrapeOf(1, 1).collections).toBeUndefined();
});

test('notices a reset, and one whose counters have passed their old values', () => {
  expect(isSameProcess(scrapeOf(100, 5), scrapeOf(100, 6))).toBe(true);
  expect(isSameProcess(scrapeOf(100, 5), scrapeOf(100, 1))).toBe(false);
  expect(isSameProcess(scrapeOf(100, 5), scrapeOf(130, 9))).toBe(false);
});

test('a percentile is a sample, and nothing is made of no samples or of some', () => {
  const samples = Array.from({ length: 200 }, (_, index) => 200 - index);
  expect([0.5, 0.99, 1].map((fraction) => percentile(samples, fraction))).toEqual([100, 198, 200]);
  expect(percentile([], 0.99)).toBeUndefined();
  expect(sumIfComplete([1, null])).toBeUndefined();
});

test('a memory spike that no sample saw still shows in the peak', async () => {
  const script = `
    const { ownPeakBytes } = await import(process.argv[1]);
    const before = ownPeakBytes();
    Buffer.alloc(200e6, 1);
    gc(); await new Promise((resolve) => setTimeout(resolve, 100)); gc();
    console.log(JSON.stringify({ before, peak: ownPeakBytes(), now: process.memoryUsage.rss() }));`;
  // A large parent must not raise its child's peak.
  const ballast = Buffer.alloc(300e6, 1);
  const module = packagePath('dist/harness/measure/os.js');
  const { stdout } = await execa(process.execPath, ['--expose-gc', '--input-type=module', '-e', script, module]);
  const { before, peak, now } = JSON.parse(stdout);
  expect(before).toBeLessThan(ballast.length / 3);
  expect(peak - now).toBeGreaterThan(150e6);
});

test('a storm becomes rates over equal steps, and a peak on a full machine is labelled', () => {
  const traces = {
    cpu: [
      [0, 0],
      [250, 0.5],
      [500, 0.625],
    ],
    idle: [
      [0, 0],
      [250, 0],
      [500, 0.3],
    ],
    bytes: [
      [
        [0, 0],
        [500, 1000],
      ],
      [
        [0, 0],
        [125, 100],
      ],
    ],
  };
  const listings = [
    { startMs: 0, endMs: 100 },
    { startMs: 50, endMs: 400 },
    { startMs: 100, endMs: 200 },
  ];
  expect(stormSeries({ startMs: 0, endMs: 510 }, traces, listings)).toEqual({
    saturated: true,
    series: [
      { seconds: 0.25, cores: 2, bytesPerSecond: 2400, lists: 2 },
      { seconds: 0.5, cores: 0.5, bytesPerSecond: 2000, lists: 1 },
    ],
  });
});
