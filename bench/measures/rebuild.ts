import { appendFileSync, copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { rigHome } from "../../lib/paths.ts";
import { ensureProgram } from "../../lib/toolchain/programs.ts";
import { providerCheckout } from "../../tests/live/support/checkout.ts";
import type { Measure } from "../measure.ts";
import { destroy, rig, upToProvider } from "../stack.ts";

export const rebuild: Measure = {
  rounds: 3,
  async round() {
    await ensureProgram("reference-provider");
    const { path, binary } = await providerCheckout(join(rigHome(), "provider"));
    const up = (): Promise<number> => upToProvider(`--provider=${path}`);
    await up();
    copyFileSync(binary, `${binary}.new`);
    appendFileSync(`${binary}.new`, "rebuilt");
    renameSync(`${binary}.new`, binary);
    return [
      {
        what: "Rebuilt provider to running again",
        unit: "s",
        value: await rig(["restart"]),
        baseline: { what: "destroy and up", value: (await destroy()) + (await up()) },
        target: { ratio: 0.2 },
      },
    ];
  },
};
