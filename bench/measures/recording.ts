import { join } from "node:path";
import { shellQuote } from "../../lib/host/exec.ts";
import { writePrivate } from "../../lib/host/files.ts";
import { rigHome } from "../../lib/paths.ts";
import { programPath } from "../../lib/toolchain/programs.ts";
import type { Measure } from "../measure.ts";
import { nodes, outAndDown } from "./hundred-nodes.ts";

/** An API server that ignores its audit flags. */
function withoutAudit(): string {
  const path = join(rigHome(), "kube-apiserver");
  const script = [
    "#!/bin/sh",
    'for arg; do shift; case $arg in --audit-*) ;; *) set -- "$@" "$arg" ;; esac; done',
    `exec ${shellQuote(programPath("kube-apiserver"))} "$@"`,
  ];
  writePrivate(path, `${script.join("\n")}\n`, 0o700);
  return `--programs=${JSON.stringify({ "kube-apiserver": path })}`;
}

export const recording: Measure = {
  rounds: 3,
  async round() {
    const recorded = await outAndDown();
    const plain = await outAndDown(withoutAudit());
    return [
      {
        what: `${nodes} nodes out, with every write recorded`,
        unit: "s",
        value: recorded.out,
        baseline: { what: "no audit log", value: plain.out },
        target: { ratio: 1.05 },
      },
    ];
  },
};
