/** One figure from one round. */
export interface Reading {
  what: string;
  unit: string;
  value: number;
  /** What it is compared with, from the same round. */
  baseline?: { what: string; value: number };
  /** The most that the value, or its ratio to the baseline, should be. */
  target: { value: number } | { ratio: number };
}

export interface Measure {
  rounds: number;
  /** Runs once beforehand, with the network. */
  prepare?: () => Promise<unknown>;
  round: () => Promise<Reading[]>;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
