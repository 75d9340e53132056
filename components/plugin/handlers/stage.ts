import { existsSync, rmSync } from "node:fs";
import { execa } from "execa";
import { RigError } from "../../../lib/errors.ts";
import { writePrivate } from "../../../lib/host/files.ts";
import { rigScript, StackFolder } from "../../../lib/paths.ts";
import { deferVariable } from "../../../lib/stack/resolved.ts";
import type { Handler } from "../handler.ts";

export interface Inputs {
  /** The stack's folder. The state of an earlier release lacks it. */
  folder?: string;
  out: string;
  /** The tests run again when any of these changes. */
  triggers: string[];
}

/** A run of the tests that passed. Until one has, each `up` runs them again. */
export const stage: Handler<Inputs> = {
  async create({ folder = "", out }, { signal, status }) {
    const { testsDue } = new StackFolder(folder);
    writePrivate(testsDue, "");
    if (process.env[deferVariable]) return {};
    const rig = execa(process.execPath, [rigScript, "stage", folder, out], {
      stdin: "ignore",
      cancelSignal: signal,
      forceKillAfterDelay: 60_000,
      reject: false,
    });
    for await (const line of rig) status(line);
    const { failed, stderr, shortMessage } = await rig;
    if (failed) throw new RigError(stderr || (shortMessage ?? "The tests failed."));
    rmSync(testsDue);
    return {};
  },
  exists: ({ folder }) => !folder || !existsSync(new StackFolder(folder).testsDue),
};
