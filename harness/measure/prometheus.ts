interface Sample {
  labels: Record<string, string>;
  value: number;
}

const LABEL = /([a-zA-Z_]\w*)="((?:[^"\\]|\\.)*)"/gs;
const SPECIAL_VALUES: Record<string, number> = { '+Inf': Infinity, '-Inf': -Infinity };

/** The series with exactly this name in Prometheus' text format. A scrape is megabytes, so the rest is never parsed. */
export function samplesOf(scrape: string, name: string): Sample[] {
  const line = new RegExp(`(?:^|\\n)${name}(?:\\{([^\\n]*)\\})? +([^\\s}]+)(?: -?\\d+)?(?=\\n|$)`, 'g');
  return Array.from(scrape.matchAll(line), ([, labels = '', value = '']) => ({
    labels: Object.fromEntries(Array.from(labels.matchAll(LABEL), ([, key = '', text = '']) => [key, unescape(text)])),
    value: SPECIAL_VALUES[value] ?? Number(value),
  }));
}

/** The sum of the series that have these labels; undefined if the metric has no series at all. */
export function sumOf(scrape: string, name: string, labels: Record<string, string> = {}): number | undefined {
  const samples = samplesOf(scrape, name);
  if (samples.length === 0) return undefined;
  const wanted = Object.entries(labels);
  return samples
    .filter((sample) => wanted.every(([key, value]) => sample.labels[key] === value))
    .reduce((total, sample) => total + sample.value, 0);
}

function unescape(text: string): string {
  return text.replace(/\\(.)/gs, (_, character: string) => (character === 'n' ? '\n' : character));
}
