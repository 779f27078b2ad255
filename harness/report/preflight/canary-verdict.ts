import type { Canary, ServerFinding } from '../../run/canary.js';

export interface CanaryVerdict {
  outcome: 'pass' | 'fail' | 'inconclusive';
  /** Whole sentences. The first sums up. */
  reasons: string[];
}

/** Passes only if every server was seen, and each one filtered both a list and a watch. */
export function judgeCanary(canary: Canary): CanaryVerdict {
  const { servers } = canary;
  const ignoring = servers.filter(ignoresSelector);
  const doubts = [...servers.filter(isUnproven).map(describeUnproven), ...coverageDoubts(canary)];
  const seen = describeSeen(canary);

  if (ignoring.length > 0) {
    const filtering = [...new Set(servers.filter(filters).map(({ name }) => name))];
    const summary =
      filtering.length > 0
        ? `The cluster is mixed: only ${filtering.join(', ')} filtered by shard.`
        : 'No API server that answered filters both lists and watches by shard.';
    return { outcome: 'fail', reasons: [`${summary} ${seen}`, ...ignoring.map(describeIgnoring), ...doubts] };
  }
  if (doubts.length > 0) {
    const summary = `No API server ignored the selector, but not all were shown to honour it. ${seen}`;
    return { outcome: 'inconclusive', reasons: [summary, ...doubts] };
  }
  return { outcome: 'pass', reasons: [`Every API server filters lists and watches by shard. ${seen}`] };
}

const filters = ({ list, watch }: ServerFinding): boolean => list === 'filtered' && watch === 'filtered';
const ignoresSelector = ({ gate, list, watch }: ServerFinding): boolean =>
  gate === false || list === 'ignored' || watch === 'ignored';
const isUnproven = (server: ServerFinding): boolean => !filters(server) && !ignoresSelector(server);

function describeSeen({ seen, expected, sampledConnections }: Canary): string {
  const total = expected === null || seen > expected ? 'an unknown number of' : expected;
  return `${seen} of ${total} API server${total === 1 ? ' was' : 's were'} seen, directly or over ${sampledConnections} fresh connections.`;
}

function describeIgnoring({ name, version, gate, list }: ServerFinding): string {
  const server = `${name} (${version})`;
  if (Number(/^v1\.(\d+)/.exec(version)?.[1]) < 36)
    return `${server} ignores the selector: it predates the feature, which came with 1.36.`;
  if (gate === false) return `${server} ignores the selector: its ShardedListAndWatch gate is off.`;
  if (list === 'ignored') return `${server} ignores the selector.`;
  return `${server} filters lists but not watches, as 1.36 does where its watch cache is off.`;
}

function describeUnproven({ name, note = 'there was no object to try a watch on' }: ServerFinding): string {
  return `${name} could not be judged: ${note}.`;
}

function coverageDoubts({ seen, expected, unreached, balancesRequests }: Canary): string[] {
  const isShort = expected === null || seen < expected;
  const doubts = unreached
    .filter(({ named }) => named || isShort)
    .map(({ address, reason }) => `${address} was not reached: ${reason}.`);
  const remedy = 'Give their number with --servers, or name each with --endpoint.';
  if (expected === null) {
    doubts.push(`No record of the cluster's API servers could be read. ${remedy}`);
  } else if (seen > expected) {
    doubts.push(`More servers answered than the ${expected} expected, so there may be others still. ${remedy}`);
  } else if (isShort && balancesRequests) {
    doubts.push('The balancer spreads single requests, so no answer belongs to one server. Name each with --endpoint.');
  } else if (isShort) {
    doubts.push(
      `${expected - seen} did not answer, or could not be told from another. Name each server with --endpoint; ` +
        'servers that advertise one address can be told apart only with access to /metrics.',
    );
  }
  return doubts;
}
