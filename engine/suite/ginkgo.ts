import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { CheckFailed, isHostTrouble, RigError } from "../../lib/errors.ts";
import { shorten } from "../../lib/host/logs.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import { TimeoutError, waitFor } from "../../lib/wait.ts";
import { suiteNodeClass, suiteNodePool } from "../steps/builders.ts";
import type { TestContext } from "../steps/context.ts";
import { vacuity } from "./applicability.ts";
import { watchEarlyDeletions } from "./early-deletions.ts";
import { checkSuiteCanRun } from "./preflight.ts";
import { watchRefusedLaunches } from "./refused-launches.ts";
import { factsOfSpec } from "./spec-facts.ts";
import { exactly, type GinkgoSpec, readGinkgoReport } from "./specs.ts";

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
  const { seconds, fillsCores } = factsOfSpec(spec);
  return seconds === undefined || fillsCores ? 25 * 60 : 2 * seconds + 150;
}

/**
 * Runs one spec in a process of its own, which ties logs and violations to it and keeps one
 * failure from skipping the rest of an ordered group.
 */
export async function runSpec(context: TestContext, spec: string): Promise<void> {
  const { stack, folder, evidence, selection, round, observations, signal } = context;
  const { core, defaults, seed } = selection;
  if (!core) throw new RigError("Core's suite was not selected.");
  await checkSuiteCanRun(context);
  const { bindsPort, needsSmallNodes } = factsOfSpec(spec);
  if (bindsPort && !(await isFree(bindsPort)))
    context.skip(`It binds port ${bindsPort}, which is in use on this machine.`);
  const work = folder.workDir("core-suite");
  rmSync(work, { recursive: true, force: true });
  mkdirSync(work, { recursive: true });
  const write = (file: string, object: object): void =>
    // The suite reads YAML 1.1, in which an unquoted `no` or `on` is a boolean.
    writeFileSync(
      join(work, file),
      stringify(object, { version: "1.1", aliasDuplicateObjects: false }),
    );
  write("nodepool.yaml", suiteNodePool(defaults, stack.settings, needsSmallNodes));
  write("nodeclass.yaml", suiteNodeClass(defaults));

  const deadline = deadlineSeconds(spec, stack);
  observations.seed = seed + round - 1;
  const args = [
    "--default-nodeclass=nodeclass.yaml",
    "--default-nodepool=nodepool.yaml",
    `--ginkgo.focus=${exactly(spec)}`,
    `--ginkgo.seed=${observations.seed}`,
    // The rig keeps the deadline, as Ginkgo's would run on while the platform is stalled.
    "--ginkgo.timeout=0",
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
  const refusedLaunches = watchRefusedLaunches(context.world, signal);
  let hasEnded = false;
  void ginkgo.then(() => (hasEnded = true));
  const isOver = (): true | string => hasEnded || refusedLaunches() !== undefined || "it runs";
  const interruption = waitFor("the spec", isOver, { seconds: deadline, signal })
    .then(refusedLaunches, () => `Not done after ${deadline} s (--spec-timeout allows more).`)
    .then((why) => {
      if (hasEnded) return undefined;
      ginkgo.kill("SIGINT");
      return why;
    });
  for await (const line of ginkgo.iterable({ from: "all" })) {
    // Capture the objects now, before the suite's clean-up deletes them.
    if (/^\s*\[(FAILED|TIMEDOUT|INTERRUPTED|PANICKED)\]/.test(line)) {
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
  const whyInterrupted = await interruption;
  signal.throwIfAborted();

  const report = join(work, "report.json");
  const ran = (existsSync(report) ? readGinkgoReport(report) : []).filter(
    ({ State, Failure }) => State !== "skipped" || Failure,
  );
  const failed = ran.find(({ State }) => !["passed", "skipped", "pending"].includes(State));
  const isOverdue = failed?.State === "interrupted" && whyInterrupted;
  if (isOverdue && atFailure?.deletedEarly) {
    context.skip(
      `It met a race in Karpenter core, and shows nothing about the provider: it deleted Node ${atFailure.deletedEarly} before core had stored the NodeClaim's provider ID. Run it again.`,
    );
  }
  if (failed) {
    const message = isOverdue
      ? `${whyInterrupted} ${describeWait(failed)}`
      : describeFailure(failed);
    // Go's client passes on only the text of an error.
    if (isHostTrouble(message)) throw new RigError(message, "host");
    // The suite's own set-up does not involve the provider, and nor does another's interrupt.
    if (failed.LeafNodeType !== "It" || (failed.State === "interrupted" && !isOverdue))
      throw new RigError(message);
    throw new (isOverdue ? TimeoutError : CheckFailed)(message);
  }
  const own = ran.find(({ LeafNodeType, State }) => LeafNodeType === "It" && State !== "pending");
  if (!own || exitCode !== 0) {
    throw new RigError(`The suite ended with status ${exitCode} and no result. See its suite.log.`);
  }
  if (own.State === "skipped") context.skip(own.Failure?.Message ?? "The spec skipped itself.");
  observations.vacuous = vacuity(spec, context.activity);
}

function describeFailure({ State, Failure }: GinkgoSpec): string {
  if (!Failure) return `The spec ended as ${State}.`;
  const { Message, ForwardedPanic = "", Location } = Failure;
  const place = `${basename(Location.FileName)}:${Location.LineNumber}`;
  return `${shorten(`${Message} ${ForwardedPanic}`.trim())}\nAt ${place}.`;
}

function describeWait({ Failure }: GinkgoSpec): string {
  const { ProgressReport } = Failure ?? {};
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
    `It was waiting${awaited ? ` for "${awaited}"` : ""}${place ? ` at ${basename(place.Filename)}:${place.Line}` : ""}.`,
    ProgressReport?.CurrentStepText && `Its last step was: ${ProgressReport.CurrentStepText}`,
  ]
    .filter(Boolean)
    .join(" ");
}
