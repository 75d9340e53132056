import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeAll, beforeEach, expect, vi } from "vitest";
import { exitCodeOf } from "../../../engine/judge/verdict.ts";
import { silent } from "../../../engine/run/progress.ts";
import { select } from "../../../engine/run/selection.ts";
import { testStack } from "../../../engine/test-stack.ts";
import { Daemons } from "../../../lib/host/daemons.ts";
import { writePrivate } from "../../../lib/host/files.ts";
import { OutFolder } from "../../../lib/out-folder.ts";
import { rigHome, StackFolder } from "../../../lib/paths.ts";
import { parseSettings } from "../../../lib/settings/index.ts";
import { resolveSlots } from "../../../lib/slots/index.ts";
import { readDescription } from "../../../lib/stack/description.ts";
import { removeStackFolder } from "../../../lib/stack/teardown.ts";
import { ensureSuite } from "../../../lib/toolchain/suite.ts";
import { modules } from "../../../lib/toolchain/versions.ts";
import { sampleCore } from "../../live/support/fixtures.ts";
import { clusterAt } from "./fake-cluster.ts";

const components = ["cluster-api", "provider"];
const subject = {
  name: "mine",
  source: "/mine",
  karpenterVersion: modules.karpenter.version,
  selfTest: false,
  featureGates: { NodeRepair: true },
  awaitNodeLabels: false,
  warnings: [],
};

/** A stack with clusters in memory and daemons that only sleep. */
async function createStack(name, home, { settings, slots }) {
  const folder = StackFolder.of(name, home);
  const [management, workload] = ["management", "workload"].map((each) => folder.kubeconfig(each));
  const description = {
    stack: name,
    folder: folder.path,
    kubeconfigs: { management, workload },
    components,
    subject: settings.until === "platform" ? undefined : slots.provider.subject,
    settings,
  };
  writePrivate(workload, "");
  writePrivate(folder.description, JSON.stringify(description));
  writePrivate(folder.slots, JSON.stringify(slots));
  const command = {
    file: "sh",
    args: ["-c", "echo ready; exec sleep 600"],
    env: { PATH: process.env.PATH },
    cwd: folder.path,
  };
  for (const each of components) {
    new Daemons(folder).declare(each, { command, ready: { logLine: "ready" } });
    await new Daemons(folder).start(each, command);
  }
}

/** Gives each test a fake stack `dev`, and runs the engine on it with the real Ginkgo and the sample suite. */
export function useFakeStack() {
  let root, suite, slots;
  let outs = 0;
  const path = (...parts) => join(root, ...parts);
  const folder = () => StackFolder.of("dev");
  const settingsWith = (more) =>
    parseSettings(
      {
        tests: "core",
        specs: "all",
        parallel: 1,
        programs: { "regression-suite": suite },
        ...more,
      },
      root,
    );
  const stacks = {
    create: vi.fn(),
    destroy: (name, home) => removeStackFolder(StackFolder.of(name, home)),
  };

  beforeAll(async () => {
    suite = await ensureSuite(
      parseSettings({ coreDir: sampleCore, suite: "sample" }, "/"),
      subject,
    );
    const resolved = await resolveSlots(parseSettings({}, "/"));
    slots = { ...resolved, provider: { ...resolved.provider, subject } };
  });
  beforeEach(async () => {
    root = realpathSync(mkdtempSync(join(tmpdir(), "rig-engine-")));
    vi.stubEnv("RIG_HOME", path("home"));
    vi.stubEnv("SAMPLE_GATE", mkdtempSync(path("gate-")));
    stacks.create.mockReset().mockImplementation(createStack);
    await createStack("dev", rigHome(), { settings: settingsWith(), slots });
  });
  afterEach(async () => {
    vi.restoreAllMocks();
    await removeStackFolder(folder());
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });

  /** All that the engine needs for a run with these settings. */
  async function request(more = {}, changes = {}) {
    const settings = settingsWith({ skip: more.focus ? undefined : "waits", ...more });
    const stack = { ...readDescription(folder()), settings, ...changes.stack };
    return {
      selection: await select(settings, stack.subject, silent),
      out: new OutFolder("dev", settings.out ?? path(`out-${++outs}`)),
      stacks,
      progress: silent,
      signal: new AbortController().signal,
      ...changes,
      stack,
    };
  }

  async function run(more, changes) {
    const asked = await request(more, changes);
    const report = await testStack(asked);
    return { report, exitCode: exitCodeOf(report), out: asked.out.path };
  }

  /** Runs these tests as a scenario of the user's, with no guard around them. */
  async function runOwn(tests, more = {}, changes = {}) {
    const asked = await request({ tests: "scale", ...more }, changes);
    const ownTests = tests.map((test) => ({ scenario: "mine.ts", name: "it", ...test }));
    const scenarios = [...new Set(ownTests.map(({ scenario }) => scenario))];
    const report = await testStack({
      ...asked,
      selection: { ...asked.selection, scenarios, ownTests },
    });
    return { ...report, exitCode: exitCodeOf(report) };
  }

  /** Starts the sample spec that waits, and returns once it does. `open` lets it pass. */
  async function hold(more, changes) {
    const gate = process.env.SAMPLE_GATE;
    const done = run({ focus: "waits", ...more }, changes);
    const waiting = expect.poll.bind(expect, () => readdirSync(gate).length, { timeout: 60_000 });
    await waiting().toBeGreaterThan(0);
    return { done, waiting, open: () => (writeFileSync(join(gate, "open"), ""), done) };
  }

  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
    return path(name);
  }

  return {
    ...{ path, folder, stacks, request, run, runOwn, hold, write, createStack },
    workload: () => clusterAt(folder().kubeconfig("workload")),
    management: () => clusterAt(folder().kubeconfig("management")),
    kill: (name) => process.kill(new Daemons(folder()).running(name).pid, "SIGKILL"),
  };
}

/** Makes the deadlines of `waitFor` pass a hundred times as fast. */
export function hurry() {
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() * 100);
}
