import { expect, test } from 'vitest';
import { InputError } from '../process/errors.js';
import { checkServerFlags } from './server-flags.js';

test('lets tuning flags and other gates through', () => {
  expect(() =>
    checkServerFlags(['--watch-cache=false', '--profiling', '--feature-gates=WatchList=false']),
  ).not.toThrow();
});

test.each([
  ['--bind-address=0.0.0.0', 'private to the run'],
  ['--etcd_servers=https://127.0.0.1:2379', 'private to the run'],
  ['--anonymous-auth', 'private to the run'],
  ['--feature-gates=WatchList=false,ShardedListAndWatch=true', 'the arms decide'],
  ['watch-cache=false', '--name=value'],
  ['--watch-cache false', '--name=value'],
])('refuses %s as bad input', (flag, reason) => {
  expect(() => checkServerFlags([flag])).toThrow(InputError);
  expect(() => checkServerFlags([flag])).toThrow(reason);
});
