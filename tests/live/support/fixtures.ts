import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { neighbourLabel } from "../../../lib/kubernetes/neighbours.ts";
import { goRoot } from "../../../lib/toolchain/versions.ts";

export const sampleCore = join(goRoot, "testdata", "core");
export const sampleSuite = ["--core-dir", sampleCore, "--suite", "sample"];

export function edit(path, pattern, replacement) {
  const before = readFileSync(path, "utf8");
  const after = before.replace(pattern, replacement);
  expect(after).not.toBe(before);
  writeFileSync(path, after);
}

/** Starts the sample spec that waits, and returns once it does. `open` lets it pass. */
export async function holdASpec(home, ...flags) {
  const gate = mkdtempSync(home.path("gate-"));
  const args = ["test", "core", ...sampleSuite, "--focus", "waits for its gate", ...flags];
  const { child, done } = home.start(args, { env: { SAMPLE_GATE: gate } });
  const waiting = () => readdirSync(gate).length;
  let ending;
  void done.then(({ all }) => (ending = all));
  await patiently(() => ending ?? waiting() > 0).toBeTruthy();
  expect(ending).toBeUndefined();
  const open = () => (writeFileSync(join(gate, "open"), ""), done);
  return { child, done, open, waiting };
}

export function patiently(read) {
  return expect.poll(read, { timeout: 180_000, interval: 200 });
}

/** Selects the Machines of the stack's own Cluster. */
export const notOfNeighbours = `!${neighbourLabel}`;
