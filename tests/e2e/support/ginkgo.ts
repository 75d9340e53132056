import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { readGinkgoReport } from "../../../lib/core-specs.ts";
import { sha256 } from "../../../lib/hash.ts";
import { shorten } from "../../../lib/logs.ts";
import { quickSpecs } from "../../../lib/quick-specs.ts";
import { nodeClass, nodePool } from "./defaults.ts";
import { folder, stack } from "./stack.ts";

// The suite waits 15 minutes for anything, and its slowest spec needs that long to pass.
const deadlineMinutes = { quick: 3, regression: 25, other: 120 };

function deadlineOf(spec: string): number {
  if (stack.settings.suite !== "regression") return deadlineMinutes.other;
  return quickSpecs.includes(spec) ? deadlineMinutes.quick : deadlineMinutes.regression;
}

/**
 * Runs one spec in a process of its own, which ties logs and violations to it and keeps one
 * failure from skipping the rest of an ordered group. Returns why the spec skipped itself, if it did.
 */
export async function runSpec(
  suite: string,
  spec: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const work = folder.workDir("core-suite");
  const log = folder.log(
    join("core", `${spec.replace(/\W+/g, "-").slice(0, 100)}-${sha256(spec).slice(0, 6)}`),
  );
  const report = join(work, "report.json");
  for (const path of [work, dirname(log)]) mkdirSync(path, { recursive: true });
  rmSync(report, { force: true });
  const pool = nodePool("default", {
    consolidationPolicy: "WhenEmptyOrUnderutilized",
    consolidateAfter: "Never",
  });
  writeFileSync(join(work, "nodepool.yaml"), stringify(pool, { aliasDuplicateObjects: false }));
  writeFileSync(join(work, "nodeclass.yaml"), stringify(nodeClass("default")));

  const args = [
    "--default-nodeclass=nodeclass.yaml",
    "--default-nodepool=nodepool.yaml",
    // Ginkgo matches the suite's own title too, ahead of the spec's name.
    `--ginkgo.focus=^\\S+ ${spec.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`,
    `--ginkgo.timeout=${deadlineOf(spec)}m`,
    "--ginkgo.grace-period=10s",
    `--ginkgo.json-report=${report}`,
    "--ginkgo.no-color",
    "--ginkgo.v",
    "--ginkgo.silence-skips",
  ];
  const { exitCode } = await execa(suite, args, {
    cwd: work,
    env: { KUBECONFIG: stack.kubeconfigs.workload, OUTPUT_DIR: dirname(log) },
    stdin: "ignore",
    stdout: { file: log },
    stderr: { file: log },
    buffer: false,
    cancelSignal: signal,
    killSignal: "SIGKILL",
    reject: false,
  });
  signal.throwIfAborted();

  const where = `Its output is in logs/core/${basename(log)}`;
  if (!existsSync(report))
    throw new Error(`The suite ended with status ${exitCode} and no report. ${where}`);
  const nodes = readGinkgoReport(report);
  const ran = nodes.filter(({ State, Failure }) => State !== "skipped" || Failure);
  const failure = ran.find(
    ({ State }) => !["passed", "skipped", "pending"].includes(State),
  )?.Failure;
  if (failure) {
    const { Message, ForwardedPanic = "", Location } = failure;
    throw new Error(
      `${shorten(`${Message} ${ForwardedPanic}`.trim())}\nAt ${basename(Location.FileName)}:${Location.LineNumber}. ${where}`,
    );
  }
  const own = ran.find(({ LeafNodeType, State }) => LeafNodeType === "It" && State !== "pending");
  if (!own || exitCode !== 0)
    throw new Error(`The suite ended with status ${exitCode} and no result for the spec. ${where}`);
  return own.State === "skipped" ? own.Failure?.Message : undefined;
}
