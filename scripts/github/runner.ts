import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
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
  const end = randomUUID();
  const blocks = Object.entries(outputs).map(
    ([name, value]) => `${name}<<${end}\n${value}\n${end}\n`,
  );
  appendFileSync(variable("GITHUB_OUTPUT"), blocks.join(""));
}

export function addSummary(markdown: string): void {
  appendFileSync(
    variable("GITHUB_STEP_SUMMARY"),
    Buffer.from(markdown).subarray(0, maxSummaryBytes),
  );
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
