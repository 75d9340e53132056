import { execa } from "execa";
import { RigError } from "../../../lib/errors.ts";
import { projectRoot, rigScript } from "../../../lib/paths.ts";
import { withoutSettingVariables } from "../../../lib/settings/index.ts";
import type { Handler } from "../handler.ts";

export interface Inputs {
  stack: string;
  /** The tests run again when any of these changes. */
  triggers: string[];
}

/** A run of the tests that passed. One that fails is not recorded, so the next `up` repeats it. */
export const stage: Handler<Inputs> = {
  async create({ stack }, { signal, status }) {
    const rig = execa(process.execPath, [rigScript, "test", "--stack", stack], {
      cwd: projectRoot,
      env: withoutSettingVariables,
      stdin: "ignore",
      cancelSignal: signal,
      forceKillAfterDelay: 60_000,
      reject: false,
    });
    for await (const line of rig) status(line);
    const { failed, stderr, shortMessage } = await rig;
    if (failed) throw new RigError(stderr || (shortMessage ?? "The tests failed."));
    return {};
  },
  exists: () => true,
};
