import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { shorten } from "../../../lib/host/logs.ts";
import type { StackDescription } from "../../../lib/stack/description.ts";
import { jobOf } from "../../../lib/suite/schedule.ts";
import { usualSeconds } from "../../../lib/suite/spec-facts.ts";
import { exactly, type GinkgoSpec, readGinkgoReport } from "../../../lib/suite/specs.ts";
import { suiteNodeClass, suiteNodePool } from "./defaults.ts";
import { plan } from "./run.ts";
import type { Scene } from "./scene.ts";

const chaosPort = 8080;

/** Not get-port: it remembers a port that it has given out, and refuses it to the next spec. */
function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().on("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

/** The suite would wait a quarter of an hour for anything, even in a spec that takes seconds. */
function deadlineSeconds(spec: string, { settings, isBorrowed }: StackDescription): number {
  if (settings.specTimeout) return Math.ceil(settings.specTimeout * 60);
  if (settings.suite !== "regression" || isBorrowed) return 2 * 3600;
  const usual = usualSeconds(spec);
  if (usual === undefined || jobOf(spec, settings.suite).lane === "heavy") return 25 * 60;
  return 2 * usual + 150;
}

/**
 * Runs one spec in a process of its own, which ties logs and violations to it and keeps one
 * failure from skipping the rest of an ordered group.
 */
export async function runSpec(suite: string, spec: string, scene: Scene): Promise<void> {
  const { stack, folder, evidence, findings, observations, signal } = scene;
  const needsPort = jobOf(spec, stack.settings.suite).lane === "port 8080";
  if (needsPort && !(await isFree(chaosPort))) {
    scene.skip(`It binds port ${chaosPort}, which is in use on this machine.`);
  }
  const work = folder.workDir("core-suite");
  rmSync(work, { recursive: true, force: true });
  mkdirSync(work, { recursive: true });
  const write = (file: string, object: object): void =>
    // The suite reads YAML 1.1, in which a bare `no` or `on` is no text.
    writeFileSync(
      join(work, file),
      stringify(object, { version: "1.1", aliasDuplicateObjects: false }),
    );
  write("nodepool.yaml", suiteNodePool(stack.settings, spec));
  write("nodeclass.yaml", suiteNodeClass(stack.settings));

  const deadline = deadlineSeconds(spec, stack);
  observations.seed = plan.seed + (findings.round ?? 1) - 1;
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
  const ginkgo = execa(suite, args, {
    cwd: work,
    env: { KUBECONFIG: stack.kubeconfigs.workload, OUTPUT_DIR: work },
    stdin: "ignore",
    all: true,
    buffer: false,
    cancelSignal: signal,
    killSignal: "SIGKILL",
    reject: false,
  });
  const log = evidence.file("suite.log");
  for await (const line of ginkgo.iterable({ from: "all" })) {
    // Ginkgo prints this at once, and then the suite deletes everything.
    if (/^\s*\[(FAILED|TIMEDOUT|PANICKED)\]/.test(line)) evidence.captureFailure();
    appendFileSync(log, `${line}\n`);
  }
  const { exitCode } = await ginkgo;
  signal.throwIfAborted();

  const report = join(work, "report.json");
  const ran = (existsSync(report) ? readGinkgoReport(report) : []).filter(
    ({ State, Failure }) => State !== "skipped" || Failure,
  );
  const failed = ran.find(({ State }) => !["passed", "skipped", "pending"].includes(State));
  if (failed) throw new Error(describeFailure(failed, deadline));
  const own = ran.find(({ LeafNodeType, State }) => LeafNodeType === "It" && State !== "pending");
  if (!own || exitCode !== 0) {
    throw new Error(`The suite ended with status ${exitCode} and no result. See its suite.log.`);
  }
  if (own.State === "skipped") scene.skip(own.Failure?.Message ?? "The spec skipped itself.");
}

function describeFailure({ State, Failure }: GinkgoSpec, deadline: number): string {
  if (!Failure) return `The spec ended as ${State}.`;
  const { Message, ForwardedPanic = "", Location, ProgressReport } = Failure;
  if (State !== "timedout") {
    const place = `${basename(Location.FileName)}:${Location.LineNumber}`;
    return `${shorten(`${Message} ${ForwardedPanic}`.trim())}\nAt ${place}.`;
  }
  const frames = (ProgressReport?.Goroutines?.find((each) => each.IsSpecGoroutine)?.Stack ?? [])
    .filter(({ Filename }) => /\/test\/(pkg|suites)\//.test(Filename))
    .map(({ Function, Filename, Line }) => {
      const helper = /\.(\w*Expect\w*)$/.exec(Function)?.[1];
      return `\n  ${basename(Filename)}:${Line}${helper ? `, ${helper}` : ""}`;
    });
  return `Not done after ${deadline} s (--spec-timeout allows more). It was waiting at:${frames.join("")}`;
}
