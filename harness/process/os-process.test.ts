import { afterEach, expect, test, vi } from 'vitest';
import { birthmark } from './os-process.js';
import { Workspace } from './workspace.js';

afterEach(() => vi.restoreAllMocks());

// Linux's ps takes the same options as macOS's, so both ways of asking can be tried here.
test.each([...new Set([process.platform, 'darwin' as const])])(
  'as on %s, a birthmark lasts as long as its process, and a zombie has none',
  async (platform) => {
    vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
    await using workspace = await Workspace.create();
    // The parent becomes a program that never reaps its child.
    const parent = workspace.spawn('parent', 'sh', ['-c', 'sleep 60 & echo $!; exec sleep 60']);
    const pid = Number(await parent.firstLine);
    const mark = birthmark(pid);
    expect(mark).toMatch(/\d/);
    process.kill(pid, 'SIGSTOP');
    expect(birthmark(pid)).toBe(mark);

    process.kill(pid, 'SIGKILL');
    await vi.waitUntil(() => birthmark(pid) === undefined, 10_000);
  },
);
