import { spawnSync } from 'node:child_process';
import { chromium, type Browser } from 'playwright-core';

/** CHROMIUM names another browser than the `chromium` on PATH. Empty if there is none. */
export const chromiumPath =
  process.env.CHROMIUM ?? spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim();

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}
