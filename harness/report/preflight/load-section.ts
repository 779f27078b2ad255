import { eventsAreWeighed, type Load, type RangeLoad } from '../../run/range-load.js';
import { formatSelector } from '../../sharding/selector.js';
import { SHARD_KEYS, type ShardKey } from '../../sharding/shard.js';
import type { Block, Section, Table } from '../document.js';
import { countOf, formatNumber, formatValue, listOf } from '../format.js';
import { skew, type Advice } from './advice.js';

const NAMES_SHOWN = 3;
const FINDINGS_SHOWN = 10;

export function loadSection(load: RangeLoad, advice: Advice, resource: string): Section {
  const title = `Load of ${resource} on ${countOf(load.replicas, 'shard')}`;
  const blocks: Block[] = [{ type: 'list', items: describeLoad(load, advice) }];
  if (load.total.objects === 0) return { title, blocks };
  const skews = SHARD_KEYS.map((key) => [
    key,
    ...[load.keys[key].equal, load.keys[key].balanced].map((shards) => formatNumber(skew(shards, load))),
  ]);
  blocks.push(
    { type: 'heading', text: 'Fullest shard over the mean' },
    {
      type: 'paragraph',
      text: `Load is ${eventsAreWeighed(load) ? 'half bytes and half events' : 'bytes alone, since too few events were sampled'}.`,
    },
    { type: 'table', columns: ['Key', 'Equal ranges', 'Balanced ranges'], rows: skews },
    { type: 'heading', text: 'Equal ranges' },
    equalRangesTable(load),
    {
      type: 'charts',
      title: 'Bytes in each equal range',
      charts: [
        {
          type: 'bars',
          title: 'By key',
          xLabel: 'Shard',
          unit: 'bytes',
          series: SHARD_KEYS.map((key) => ({ name: key, values: load.keys[key].equal.map(({ bytes }) => bytes) })),
        },
      ],
    },
    { type: 'heading', text: `Proposed ranges, for the ${advice.key} key` },
    {
      type: 'table',
      columns: ['Shard', 'Objects', 'Bytes', 'Events'],
      rows: load.keys[advice.key].balanced.map((shard, index) => [String(index), ...cells(shard)]),
    },
    { type: 'code', text: proposedSelectors(load, advice.key).join('\n') },
  );
  return { title, blocks };
}

export function describeLoad(load: RangeLoad, { key, reason, hot, clumps }: Advice): string[] {
  const { total, events, namespaces, replicas } = load;
  const named = namespaces.filter(({ name, objects }) => name !== '' && objects > 0).length;
  const size = `${countOf(total.objects, 'object')} in ${countOf(named, 'namespace')}, ${formatValue(total.bytes, 'bytes')} as JSON`;
  const churn =
    events.state === 'sampled'
      ? `${countOf(events.added + events.modified + events.deleted, 'event')} in ${formatValue(events.seconds, 'seconds')}.`
      : `Events are unavailable: ${events.reason}.`;
  const percent = (share: number): string => `${formatNumber(share * 100)}%`;
  return [
    `${size}. ${churn}`,
    ...(load.consistent ? [] : ['The list outlasted its snapshot, so its pages are not from one moment.']),
    ...hot
      .slice(0, FINDINGS_SHOWN)
      .map(
        ({ name, share }) =>
          `Hot namespace: ${name} has ${percent(share)} of the load, and a shard's share is ${percent(1 / replicas)}.`,
      ),
    ...clumps.slice(0, FINDINGS_SHOWN).map(({ names, shard }) => {
      const shown = [...names.slice(0, NAMES_SHOWN), `${formatNumber(names.length - NAMES_SHOWN)} more`];
      return `Names that clump on the ring: ${listOf(shown)} all fall in equal range ${shard}.`;
    }),
    `Proposed key: ${key}, because ${reason}.`,
  ];
}

export function equalRangesTable(load: RangeLoad): Table {
  return {
    type: 'table',
    columns: ['Key', 'Shard', 'Objects', 'Bytes', 'Events'],
    rows: SHARD_KEYS.flatMap((key) =>
      load.keys[key].equal.map((shard, index) => [key, String(index), ...cells(shard)]),
    ),
  };
}

export function proposedSelectors(load: RangeLoad, key: ShardKey): string[] {
  return load.keys[key].balanced.map(({ start, end }) =>
    formatSelector({ key, ranges: [{ start: BigInt(start), end: BigInt(end) }] }),
  );
}

function cells({ objects, bytes, events }: Load): string[] {
  return [formatNumber(objects), formatValue(bytes, 'bytes'), events === null ? 'unavailable' : formatNumber(events)];
}
