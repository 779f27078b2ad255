/** The two ways in which kube-apiserver gives its reason for not starting: before it has set up logging, and after. */
const REFUSAL = /(?:^|stderr F )Error: (.+)$|"command failed" err="(.+)"$/m;

/** A plain sentence, if `output` holds a refusal. */
export function refusalIn(serverName: string, output: string): string | undefined {
  const match = REFUSAL.exec(output);
  return match ? `${serverName} refused to start: ${match[1] ?? match[2] ?? ''}` : undefined;
}

export function flagHint(chosenFlags: readonly string[]): string {
  return chosenFlags.length > 0 ? `\n(Check cluster.apiServerFlags: ${chosenFlags.join(' ')})` : '';
}
