import { Daemons, type Declaration } from "../../../lib/host/daemons.ts";
import type { ProcessRecord } from "../../../lib/host/process-table.ts";
import { StackFolder } from "../../../lib/paths.ts";
import { providerComponent } from "../../../lib/stack/description.ts";
import { stopStandIns } from "../../../lib/stack/stand-ins.ts";
import { startDaemon, StartFailed } from "../../../lib/stack/start-daemon.ts";
import { recordStartFailure } from "../../../lib/stack/start-failure.ts";
import { refuseWhileTested } from "../../../lib/stack/test-lock.ts";
import type { Handler } from "../handler.ts";

export interface Inputs extends Pick<Declaration, "ready" | "failWhenForbidden"> {
  folder: string;
  name: string;
  file: string;
  args: string[];
  env: Record<string, string>;
  /** Whatever else should restart it by changing, such as its binary's hash. */
  triggers: string[];
}

/** A host process: created when it is healthy, and gone when it has died. */
export const daemon: Handler<Inputs, ProcessRecord> = {
  async create({ name, file, args, env, ready, failWhenForbidden, ...inputs }, { signal }) {
    const folder = new StackFolder(inputs.folder);
    const cwd = folder.workDir(name);
    // The user's environment may hold credentials and proxies, so a daemon does not inherit it.
    const bare = { PATH: process.env.PATH ?? "", HOME: cwd, TMPDIR: cwd };
    const command = { file, args, cwd, env: { ...bare, ...env } };
    const declaration = { command, ready, failWhenForbidden };
    if (name === providerComponent) await stopStandIns(folder);
    new Daemons(folder).declare(name, declaration);
    return startDaemon(folder, name, declaration, signal).catch((error: unknown) => {
      if (error instanceof StartFailed) recordStartFailure(folder, error);
      throw error;
    });
  },
  exists({ folder, name }) {
    const daemons = new Daemons(new StackFolder(folder));
    const declared = daemons.declared(name);
    if (!declared) return false;
    // A test may have started the same command again, as another process.
    return !declared.isDisplaced && !declared.isRebuilt && Boolean(daemons.running(name));
  },
  delete({ folder: path, name }) {
    const folder = new StackFolder(path);
    refuseWhileTested(folder);
    return new Daemons(folder).stop(name);
  },
};
