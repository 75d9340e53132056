import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { CheckFailed, RigError } from "../../lib/errors.ts";
import { shorten } from "../../lib/host/logs.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { watchEarlyDeletions } from "./early-deletions.ts";
import { jobOf } from "../run/schedule.ts";
import { usualSeconds } from "./spec-facts.ts";
import { exactly, type GinkgoSpec, readGinkgoReport } from "./specs.ts";
import { suiteNodeClass, suiteNodePool } from "../steps/builders.ts";
import type { TestContext } from "../steps/context.ts";

const chaosPort = 8080;

/** Not get-port: it remembers a port that it has given out, and refuses it to the next spec. */
function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().on("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

/** The suite would wait a quarter of an hour for anything, even in a spec that takes seconds. */
function deadlineSeconds(spec: string, { settings, isExistingCluster }: StackDescription): number {
  if (settings.specTimeout) return Math.ceil(settings.specTimeout * 60);
  if (settings.suite !== "regression" || isExistingCluster) return 2 * 3600;
  const usual = usualSeconds(spec);
  if (usual === undefined || jobOf(spec, settings.suite).lane === "heavy") return 25 * 60;
  return 2 * usual + 150;
}

/**
 * Runs one spec in a process of its own, which ties logs and violations to it and keeps one
 * failure from skipping the rest of an ordered group.
 */
export async function runSpec(context: TestContext, spec: string): Promise<void> {
  const { stack, folder, evidence, selection, round, observations, signal } = context;
  const { core, defaults, seed } = selection;
  if (!core) throw new RigError("Core's suite was not selected.");
  const needsPort = jobOf(spec, stack.settings.suite).lane === "port 8080";
  if (needsPort && !(await isFree(chaosPort))) {
    context.skip(`It binds port ${chaosPort}, which is in use on this machine.`);
  }
  const work = folder.workDir("core-suite");
  rmSync(work, { recursive: true, force: true });
  mkdirSync(work, { recursive: true });
  const write = (file: string, object: object): void =>
    // The suite reads YAML 1.1, in which an unquoted `no` or `on` is a boolean.
    writeFileSync(
      join(work, file),
      stringify(object, { version: "1.1", aliasDuplicateObjects: false }),
    );
  write("nodepool.yaml", suiteNodePool(defaults, stack.settings, spec));
  write("nodeclass.yaml", suiteNodeClass(defaults));

  const deadline = deadlineSeconds(spec, stack);
  observations.seed = seed + round - 1;
  const args = [
    "--default-nodeclass=nodeclass.yaml",
    "--default-nodepool=nodepool.yaml",
    `--ginkgo.focus=${exactly(spec)}`,
    `--ginkgo.seed=${observations.seed}`,
    `--ginkgo.timeout=${deadline}s`,
    "--ginkgo.grace-period=10s",
    "--ginkgo.json-report=report.json",
    "--ginkgo.no-color",
    "--ginkgo.v",
    "--ginkgo.silence-skips",
  ];
  const log = evidence.file("suite.log");
  const deletedEarly = watchEarlyDeletions(context.world, signal);
  let atFailure: { deletedEarly?: string } | undefined;
  const ginkgo = execa(core.suite, args, {
    cwd: work,
    env: { KUBECONFIG: stack.kubeconfigs.workload, OUTPUT_DIR: work },
    stdin: "ignore",
    all: true,
    buffer: false,
    cancelSignal: signal,
    killSignal: "SIGKILL",
    reject: false,
  });
  for await (const line of ginkgo.iterable({ from: "all" })) {
    // Capture the objects now, before the suite's clean-up deletes them.
    if (/^\s*\[(FAILED|TIMEDOUT|PANICKED)\]/.test(line)) {
      evidence.captureFailure();
      atFailure ??= { deletedEarly: deletedEarly() };
    }
    try {
      appendFileSync(log, `${line}\n`);
    } catch (error) {
      // Leaving the loop waits for the process.
      ginkgo.kill();
      throw error;
    }
  }
  const { exitCode } = await ginkgo;
  signal.throwIfAborted();

  const report = join(work, "report.json");
  const ran = (existsSync(report) ? readGinkgoReport(report) : []).filter(
    ({ State, Failure }) => State !== "skipped" || Failure,
  );
  const failed = ran.find(({ State }) => !["passed", "skipped", "pending"].includes(State));
  if (failed?.State === "timedout" && atFailure?.deletedEarly) {
    context.skip(
      `It met a race in Karpenter core, and shows nothing about the provider: it deleted Node ${atFailure.deletedEarly} before core had stored the NodeClaim's provider ID. Run it again.`,
    );
  }
  // The suite's own set-up does not involve the provider.
  const Failure = failed?.LeafNodeType === "It" ? CheckFailed : RigError;
  if (failed) throw new Failure(describeFailure(failed, deadline));
  const own = ran.find(({ LeafNodeType, State }) => LeafNodeType === "It" && State !== "pending");
  if (!own || exitCode !== 0) {
    throw new RigError(`The suite ended with status ${exitCode} and no result. See its suite.log.`);
  }
  if (own.State === "skipped") context.skip(own.Failure?.Message ?? "The spec skipped itself.");
}

function describeFailure({ State, Failure }: GinkgoSpec, deadline: number): string {
  if (!Failure) return `The spec ended as ${State}.`;
  const { Message, ForwardedPanic = "", Location, ProgressReport } = Failure;
  if (State !== "timedout") {
    const place = `${basename(Location.FileName)}:${Location.LineNumber}`;
    return `${shorten(`${Message} ${ForwardedPanic}`.trim())}\nAt ${place}.`;
  }
  const frames = (
    ProgressReport?.Goroutines?.find((each) => each.IsSpecGoroutine)?.Stack ?? []
  ).filter(({ Filename }) => /\/test\/(pkg|suites)\//.test(Filename));
  // The outermost helper is the one that the spec called, such as EventuallyExpectHealthyPodCount.
  const awaited = frames
    .map(({ Function }) => /\.\w*Expect([A-Z]\w*?)(With[A-Z]\w*)?$/.exec(Function)?.[1])
    .findLast(Boolean)
    ?.replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase();
  const place = frames.at(-1);
  return [
    `Not done after ${deadline} s (--spec-timeout allows more).`,
    `It was waiting${awaited ? ` for "${awaited}"` : ""}${place ? ` at ${basename(place.Filename)}:${place.Line}` : ""}.`,
    ProgressReport?.CurrentStepText && `Its last step was: ${ProgressReport.CurrentStepText}`,
  ]
    .filter(Boolean)
    .join(" ");
}
