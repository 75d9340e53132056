import { randomUUID } from "node:crypto";
import { setOutput, summary } from "@actions/core";
import { badInput } from "../../lib/errors.ts";

// GitHub drops a summary of more than 1 MiB.
const maxSummaryBytes = 1_000_000;

/** One of the variables that GitHub or the step sets. */
export function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw badInput(`${name} is not set. \`rig github\` is for a workflow's steps.`);
  return value;
}

export function setOutputs(outputs: Record<string, string>): void {
  for (const [name, value] of Object.entries(outputs)) setOutput(name, value);
}

export async function addSummary(markdown: string): Promise<void> {
  await summary.addRaw(Buffer.from(markdown).subarray(0, maxSummaryBytes).toString()).write();
}

/** Keeps the runner from taking a line of a spec or a log for one of its own commands. */
export async function asPlainText<T>(work: () => Promise<T>): Promise<T> {
  const token = randomUUID();
  console.log(`::stop-commands::${token}`);
  try {
    return await work();
  } finally {
    console.log(`::${token}::`);
  }
}
