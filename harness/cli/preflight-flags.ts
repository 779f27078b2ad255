import { InvalidArgumentError, type Command } from 'commander';
import { withContextFlags } from './flags.js';

export function withPreflightFlags(command: Command): Command {
  return withContextFlags(command)
    .option('--servers <count>', "how many API servers there are, if the cluster's records do not say", whole(100))
    .option('--resource <name>', 'the resource to look at, as kubectl names it', 'pods')
    .option('--replicas <count>', 'how many shards to plan for', whole(1024), 4)
    .option('--sample-seconds <seconds>', 'how long to count events', positive(3600), 15)
    .option('--pages-per-second <rate>', 'the most pages of the list to ask for in a second', positive(100), 5)
    .option('--save-scenario <file>', "write a scenario with the cluster's count, size, spread and churn")
    .option('--scale <factor>', "multiply the saved scenario's count and write rate, by 0.1 for example", positive(1));
}

function positive(most: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number above 0, and at most ${most}.`);
  };
}

function whole(most: number): (text: string) => number {
  return (text) => {
    if (!Number.isInteger(Number(text))) throw new InvalidArgumentError('It must be a whole number.');
    return positive(most)(text);
  };
}
