import { existsSync } from "node:fs";
import { OutFolder } from "../../../lib/out-folder.ts";
import { deferVariable } from "../../../lib/stack/resolved.ts";
import type { Handler } from "../handler.ts";

/** Removes the last report as an update begins, so that one which fails or is killed leaves no old pass. */
export const reportReset: Handler<{ out: string; trigger: string }> = {
  create({ out }) {
    // `rig` has put a report of its own there.
    if (process.env[deferVariable] || !existsSync(out)) return {};
    const folder = new OutFolder("", out);
    folder.check();
    folder.withdrawReports();
    return {};
  },
  exists: () => true,
};
