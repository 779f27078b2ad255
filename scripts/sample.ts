// Rebuilds the reports in results/sample/ from its run.json, and takes the README's picture of them.
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { reportCommand } from '../harness/cli/commands/report.js';
import { packagePath } from '../harness/process/package.js';
import { launchBrowser } from './browser.js';

const folder = packagePath('results', 'sample');
const picture = join(folder, 'report.png');
await reportCommand([folder], { out: dirname(folder), outGiven: true });

await using browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 960, height: 600 }, deviceScaleFactor: 1.5 });
await page.goto(pathToFileURL(join(folder, 'report.html')).href);
// The verdict, the answers and the first chart.
await page.addStyleTag({
  content:
    'section:not(:has(.charts)), section > h2, .charts ~ .charts { display: none } body { padding-bottom: 1.5rem }',
});
await page.screenshot({ path: picture, fullPage: true });
console.log(picture);
