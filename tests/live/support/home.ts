import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { execa, execaSync } from "execa";
import { afterAll, expect } from "vitest";
import { parse, stringify } from "yaml";
import { Daemons } from "../../../lib/host/daemons.ts";
import { namesIn } from "../../../lib/host/files.ts";
import { projectRoot, rigScript, StackFolder } from "../../../lib/paths.ts";
import { configPrefix } from "../../../lib/settings/index.ts";
import { removeStackFolder } from "../../../lib/stack/teardown.ts";
import { withoutUserChoices } from "../../../scripts/environment.ts";

/** Gives the file's tests a RIG_HOME of their own, and the means to use it as a user would. */
export function useHome() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "rig-live-")));
  const path = (...parts) => join(root, ...parts);
  const env = { RIG_HOME: path("home"), ...withoutUserChoices };
  const options = { cwd: root, env, stdin: "ignore", all: true, reject: false };
  let outs = 0;

  async function remove() {
    await Promise.all(StackFolder.allIn(env.RIG_HOME).map(removeStackFolder));
    rmSync(root, { recursive: true, force: true });
  }
  afterAll(remove);

  const exec = (file, args, more = {}) =>
    execa(file, args, { ...options, ...more, env: { ...env, ...more.env } });
  const rig = (args, more) => exec(process.execPath, [rigScript, ...args], more);

  /** Starts a command that writes reports. `done` holds its ending and its report. */
  function start(args, more) {
    const out = path(`out-${++outs}`);
    const child = rig([...args, "--out", out], more);
    const done = child.then(({ exitCode, all }) => ({ exitCode, all, out, report: reportIn(out) }));
    return { child, done };
  }

  /** Runs a command to its end, and shows its output if that is not the expected one. */
  async function ends(exitCode, args, more) {
    const result = await start(args, more).done;
    expect(result.exitCode, result.all).toBe(exitCode);
    return result;
  }

  async function succeeds(args, more) {
    const { exitCode, all, stdout } = await rig(args, more);
    expect(exitCode, all).toBe(0);
    return stdout;
  }

  /** A script in the checkout, in a shell that has taken `rig env`. */
  const shell = (script) =>
    exec("sh", ["-ec", `eval "$(node bin/rig.js env)"; ${script}`], { cwd: projectRoot });

  async function pulumi(command) {
    const { exitCode, all, stdout } = await shell(`pulumi ${command} --non-interactive`);
    expect(exitCode, all).toBe(0);
    return stdout;
  }

  function pids() {
    const daemons = new Daemons(folder());
    return Object.fromEntries(daemons.names().map((name) => [name, daemons.running(name)?.pid]));
  }

  /** Starts the stack's daemons that are not running, or all of it. */
  async function ensureUp(...flags) {
    const isUp = existsSync(folder().description) && Object.values(pids()).every(Boolean);
    if (!isUp) await ends(0, ["up", "--until=karpenter", ...flags]);
  }

  function write(name, content, mode = 0o644) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode });
    return path(name);
  }

  const read = (file) => readFileSync(file, "utf8");

  /** Replaces the configuration of the stack `dev`. */
  function configure(settings) {
    const entries = Object.entries(settings).map(([key, value]) => [configPrefix + key, value]);
    const file = path("home", "config", "Pulumi.dev.yaml");
    const earlier = existsSync(file) ? parse(read(file)) : {};
    write(relative(root, file), stringify({ ...earlier, config: Object.fromEntries(entries) }));
  }

  /** Asks the system, not the rig's records. Every process has this home in its environment. */
  function processes() {
    const { stdout } = execaSync("ps", ["axeww", "-o", "pid=,args="]);
    return stdout.split("\n").filter((line) => line.includes(env.RIG_HOME));
  }

  function expectNothingLeft() {
    expect(processes()).toEqual([]);
    for (const folder of ["stacks", "scratch", "runs"])
      expect(namesIn(path("home", folder)), folder).toEqual([]);
    const locks = path("home", ".pulumi", "locks");
    const files = existsSync(locks) ? readdirSync(locks, { recursive: true }) : [];
    expect(files.filter((file) => file.endsWith(".json"))).toEqual([]);
  }

  const folder = (stack = "dev") => StackFolder.of(stack, env.RIG_HOME);
  const commands = { exec, rig, start, ends, succeeds, shell, pulumi, pids, ensureUp, remove };
  return { ...commands, path, read, write, configure, folder, processes, expectNothingLeft };
}

export function reportIn(out) {
  const path = join(out, "report.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

export function outcomesOf({ tests }) {
  return Object.fromEntries(tests.map(({ name, outcome }) => [name, outcome]));
}
