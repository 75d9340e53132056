import { existsSync } from "node:fs";
import { badInput, messageOf } from "../errors.ts";
import { run } from "../host/exec.ts";
import { type Manifest, parseManifests } from "../kubernetes/manifests.ts";
import type { Settings } from "../settings/index.ts";
import { ensureProgram } from "../toolchain/programs.ts";
import { releaseOf } from "../toolchain/versions.ts";

/** The chart's objects, under the release name and namespace at which core's suite looks. */
export async function renderChart(chart: string, settings: Settings): Promise<Manifest[]> {
  const { values, programs } = settings;
  for (const [name, path] of Object.entries({ chart, values })) {
    if (path && !existsSync(path)) throw badInput(`${name}: ${path} does not exist. Correct it.`);
  }
  const helm = programs.helm ?? (await ensureProgram("helm"));
  const args = [
    ...["template", "karpenter", chart, "--namespace=kube-system", "--include-crds"],
    ...["--skip-tests", `--kube-version=${releaseOf("kubernetes", settings)}`],
    ...(values ? ["--values", values] : []),
  ];
  const yaml = await run(helm, args, { env: { KUBECONFIG: "/dev/null" } }).catch(
    (error: unknown) => {
      throw badInput(
        `chart: Helm cannot render ${chart}. Fix it or its values.\n${messageOf(error)}`,
      );
    },
  );
  return parseManifests(yaml, `${chart}, as rendered`);
}
