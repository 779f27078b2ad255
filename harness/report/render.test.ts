import { parseHTML } from 'linkedom';
import { marked } from 'marked';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchBrowser } from '../../scripts/browser.js';
import { packagePath } from '../process/package.js';
import { loadRun, type Run } from '../run/files.js';
import { madeUpRun, scaled, withCandidate } from './fixtures/made-up-run.js';
import { renderHtml } from './html.js';
import { renderMarkdown } from './markdown.js';
import { buildReport } from './report.js';
import { renderSummary } from './summary.js';

const HOSTILE =
  '<img src=x onerror=alert(1)></svg></title><script>1</script> a|b `c` **d** [e](f) \\| &amp; "g" ~~h~~ http://localhost/i';

/** With the text in every field that a user, a cluster or a controller can name, and in every kind of chart. */
function hostileReport() {
  const run = withCandidate(madeUpRun(), ({ audit, values, unavailable }) => {
    audit.findings.push({ kind: 'missing', count: 1, examples: [HOSTILE] });
    values['restart.recovery'] = undefined;
    unavailable['restart.recovery'] = HOSTILE;
  });
  run.id = run.controller.name = run.cluster!.name = run.host.cpuModel = HOSTILE;
  run.command = run.cluster!.apiServerFlags = [`${HOSTILE}\n\`\`\`\n# heading`];
  run.differences = [`- ${HOSTILE}\n# heading\u001b[2J`, '1. first', 'x'.repeat(300)];
  const report = buildReport([run]);
  const [title, name, label] = [HOSTILE, HOSTILE, HOSTILE];
  report.sections.push({
    title,
    blocks: [
      {
        type: 'table',
        columns: [HOSTILE, HOSTILE],
        rows: [
          [HOSTILE, { strong: HOSTILE }],
          ['code', { code: 'a|b `c` <i>' }],
        ],
      },
      {
        type: 'charts',
        title,
        charts: [
          { type: 'ratios', title, rows: [{ label, estimate: 1, low: null, high: null, tone: 'good' }] },
          {
            type: 'timeline',
            title,
            seconds: 1,
            stepSeconds: [0.5],
            spans: [{ name, start: 0, end: 1, fromSeconds: 0, toSeconds: 1 }],
          },
          {
            type: 'lines',
            title,
            x: { unit: 'count', label, log: true },
            y: { unit: 'bytes' },
            series: [
              {
                name,
                points: [
                  { x: 2, y: 1 },
                  { x: 8, y: 2 },
                ],
              },
            ],
          },
        ],
      },
    ],
  });
  return report;
}

test("users' text stays text in Markdown", () => {
  const { document } = parseHTML(`<main>${marked.parse(renderMarkdown(hostileReport()))}</main>`);
  expect([...document.querySelectorAll('img, script, a, del, em, ol, li ul')].map(String)).toEqual([]);
  expect(document.querySelectorAll('h1')).toHaveLength(1);
  const cells = [...[...document.querySelectorAll('table')].at(-1)!.querySelectorAll('td')];
  expect(cells.map(({ textContent }) => textContent.replaceAll('\u200b', ''))).toEqual([
    HOSTILE,
    HOSTILE,
    'code',
    'a|b `c` <i>',
  ]);
});

test("users' text cannot drive the terminal", () => {
  const run = madeUpRun();
  run.controller.name = '\u001b[2J\rPASS';
  expect(renderSummary(buildReport([run]))).not.toMatch(/[^\P{Cc}\n]/u);
});

test('a run.json of format 1 from a real run always opens, and keeps its verdict', async () => {
  const { json } = buildReport([await loadRun(packagePath('harness/report/fixtures/format-1.json'))]);
  expect(json.verdict).toBe('pass');
  expect(json.metrics!['network.bytes.steady'].ratio!.estimate).toBeCloseTo(0.5, 2);
});

describe.skipIf(!chromiumPath && !process.env.CI)('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser.close());

  async function open(html: string, options = {}) {
    const page = await browser.newPage(options);
    const requests: string[] = [];
    await page.route('**', (route) => (requests.push(route.request().url()), route.abort()));
    await page.setContent(html);
    return { page, requests, [Symbol.asyncDispose]: () => page.close() };
  }

  const overflowing = () => document.documentElement.scrollWidth - innerWidth;
  const cases: [string, string, () => Run | Promise<Run>, boolean][] = [
    ['a real run', 'Pass', () => loadRun(packagePath('harness/report/fixtures/format-1.json')), true],
    [
      'a regression with 64 replicas',
      'Fail',
      () => scaled(madeUpRun(['replicas=64']), 'apiserver.cpu.steady', 1.3),
      true,
    ],
    [
      'an ignored selector',
      'Invalid',
      () => withCandidate(madeUpRun(), ({ filtering }) => (filtering.foreignObjects = 9)),
      false,
    ],
    ['a baseline alone', 'No verdict', () => madeUpRun(['baseline=single'], ['baseline']), true],
  ];

  test.each(cases)(
    '%s opens on "%s", fetches nothing, and fits a desktop and a phone',
    async (_, verdict, run, charted) => {
      const html = renderHtml(buildReport([await run()]));
      expect(html).not.toMatch(/NaN|undefined|Infinity|<script/);
      await using tab = await open(html);
      for (const width of [1200, 700, 340]) {
        await tab.page.setViewportSize({ width, height: 700 });
        expect(await tab.page.evaluate(overflowing)).toBe(0);
        const textHeights = await tab.page.$$eval('svg text', (texts) =>
          texts.map((text) => text.getBoundingClientRect().height).filter(Boolean),
        );
        expect(textHeights.length > 0).toBe(charted);
        expect(Math.min(...textHeights)).toBeGreaterThanOrEqual(9);
      }
      expect(await tab.page.textContent('h1 .verdict')).toBe(verdict);
      expect(await tab.page.locator('.answer h2').allTextContents()).toHaveLength(3);
      expect(tab.requests).toEqual([]);
    },
  );

  test('follows dark mode on a screen, and prints dark on light', async () => {
    await using tab = await open(renderHtml(buildReport([madeUpRun()])), { colorScheme: 'dark' });
    const inkIsLight = () =>
      tab.page.$eval('svg text', (text) => Number(/\d+/.exec(getComputedStyle(text).color)![0]) > 128);
    expect(await inkIsLight()).toBe(true);
    await tab.page.emulateMedia({ media: 'print' });
    expect(await inkIsLight()).toBe(false);
    const pages = (await tab.page.pdf({ format: 'A4' })).toString('latin1').match(/\/Type \/Page\b/g)!;
    expect(pages.length).toBeLessThan(9);
  });

  test("users' text stays text in the page and its charts", async () => {
    await using tab = await open(renderHtml(hostileReport()));
    expect(await tab.page.locator('img, script, [onerror]').count()).toBe(0);
    expect(await tab.page.title()).toContain(HOSTILE);
    expect(await tab.page.locator('[role=img]').last().getAttribute('aria-label')).toBe(HOSTILE);
    expect(await tab.page.locator('svg text', { hasText: HOSTILE }).count()).toBe(5);
    expect(tab.requests).toEqual([]);
  });
});
