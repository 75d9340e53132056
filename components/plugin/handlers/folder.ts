import { existsSync, mkdirSync } from "node:fs";
import { RigError } from "../../../lib/errors.ts";
import { Daemons } from "../../../lib/host/daemons.ts";
import { StackFolder } from "../../../lib/paths.ts";
import { removeStackFolder } from "../../../lib/stack/teardown.ts";
import type { Handler } from "../handler.ts";

/** The stack's folder. It is deleted last, which also stops any process that is not in Pulumi's state. */
export const folder: Handler<{ path: string }> = {
  async create({ path }) {
    const stackFolder = new StackFolder(path);
    const daemons = new Daemons(stackFolder);
    if (daemons.names().some((name) => daemons.running(name))) {
      throw new RigError(
        `${path} is in use by a running stack of the same name. ` +
          "Destroy that one, choose another name, or set RIG_HOME.",
      );
    }
    await removeStackFolder(stackFolder);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return {};
  },
  exists: ({ path }) => existsSync(path),
  delete: ({ path }) => removeStackFolder(new StackFolder(path)),
};
