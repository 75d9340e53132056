import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../lib/hash.ts";
import { filesBelow } from "../../lib/host/files.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

// Stands for a kill: once so many renames and removals are done, no other takes effect.
const steps = vi.hoisted(() => ({ left: Infinity }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const counted =
    (step) =>
    (...args) => {
      if (steps.left-- <= 0) throw new Error("killed");
      return step(...args);
    };
  return { ...fs, renameSync: counted(fs.renameSync), rmSync: counted(fs.rmSync) };
});

const scratch = useScratch();
const read = (file) => readFileSync(scratch.path("out", file), "utf8");
const logs = () => filesBelow(scratch.path("out", "logs")).sort();
const report = (verdict) => JSON.stringify({ formatVersion: 1, verdict });
let out;

beforeEach(() => {
  out = new OutFolder("dev", scratch.path("out"));
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  onTestFinished(() => warn.mockRestore());
});

/** What a run does to the folder. Its stack has these logs. */
function run(name, ...files) {
  for (const file of files) scratch.write(`${name}/${file}`, name);
  out.check();
  out.clear();
  out.write("report.json", report(name));
  out.copyLogs(scratch.path(name));
}

test("a run removes the last run's logs, and none of the user's", () => {
  const mine = ["helpers/worker-1/notes.log", "provider.log", "tests/a-123abc/mine.txt"];
  for (const file of mine) scratch.write(`out/logs/${file}`, "mine");

  run("first", "provider.log", "tests/old-123abc/suite.log");
  run("second", "provider.log");

  expect(logs()).toEqual([...mine, "provider.rig.log"].sort());
  expect(mine.map((file) => read(`logs/${file}`))).toEqual(["mine", "mine", "mine"]);
  expect(read("logs/provider.rig.log")).toBe("second");
  expect(existsSync(scratch.path("out/logs/tests/old-123abc"))).toBe(false);
});

test.each(["my own notes", "FIRST", ""])("a log that now holds %j is the user's", (content) => {
  run("first", "provider.log");
  scratch.write("out/logs/provider.log", content);

  run("second", "provider.log");

  expect(read("logs/provider.log")).toBe(content);
});

test.each([
  ["summary.md", "# My notes"],
  ["junit.xml", "<testsuites/>"],
  ["report.json", '{"coverage": 80}'],
  ["junit.xml", "<failure>--- FAIL: TestMine</failure>"],
  ["summary.md", "# PASS: all of my own checks"],
  ["report.json", report("pass")],
  ["report.json", "not JSON"],
  ["report.html", ""],
  ["logs", "a file"],
])("a folder with the user's own %s is refused", async (file, content) => {
  scratch.write(`out/${file}`, content);

  expect(await refusal(() => out.check())).toContain(`has ${file}, which the rig did not write`);
  expect(read(file)).toBe(content);
});

test("no other method touches a report of the user's", async () => {
  scratch.write("out/junit.xml", "mine");

  out.clear();
  out.withdrawReports()();
  out.write("report.json", report("pass"));

  expect(await refusal(() => out.write("junit.xml", "the rig's"))).toContain("has junit.xml");
  expect(await refusal(() => out.check())).toContain("has junit.xml");
  expect(read("junit.xml")).toBe("mine");
});

test.each(["report.json", ".rig-files.json", "logs"])(
  "a link named %s is refused",
  async (file) => {
    run("first");
    rmSync(scratch.path("out", file), { force: true });
    symlinkSync("nowhere", scratch.path("out", file));

    expect(await refusal(() => run("second"))).toContain(file);
    expect(readlinkSync(scratch.path("out", file))).toBe("nowhere");
  },
);

test.each(["summary.md", ".rig-files.json"])("a folder named %s is refused", async (file) => {
  mkdirSync(scratch.path("out", file), { recursive: true });

  expect(await refusal(() => out.check())).toContain(`has ${file}`);
});

test("logs go around a link, and around a file that has a folder's name", () => {
  scratch.write("out/logs/tests", "mine");
  symlinkSync(scratch.path("elsewhere"), scratch.path("out/logs/provider.log"));

  run("first", "provider.log", "tests/a/suite.log");

  expect(logs()).toEqual(["provider.rig.log", "tests", "tests.rig/a/suite.log"]);
  expect(existsSync(scratch.path("elsewhere"))).toBe(false);
});

test("only what a log has gained is copied, and the next run removes it", () => {
  scratch.write("stack/provider.log", "before, after");
  out.check();

  out.copyLogs(scratch.path("stack"), "logs", { "provider.log": "before, ".length });
  expect(read("logs/provider.log")).toBe("after");

  out.clear();
  expect(filesBelow(out.path)).toEqual([]);
});

test.each([report("PASS"), "", "my notes"])("a report edited to %j is kept aside", (content) => {
  run("pass");
  scratch.write("out/report.json", content);
  run("second");
  scratch.write("out/report.json", "edited during the run");
  out.write("report.json", report("last"));

  expect(["", ".kept", ".kept-2"].map((suffix) => read(`report.json${suffix}`))).toEqual([
    report("last"),
    content,
    "edited during the run",
  ]);
  expect(console.warn).toHaveBeenCalledWith(expect.stringContaining("kept as report.json.kept."));
});

test("the files of an inventory of format 1 are kept aside, and the user's logs stay", () => {
  const sizes = { "logs/provider.log": 3, "logs/edited.log": 1 };
  scratch.write("out/.rig-files.json", JSON.stringify(sizes));
  for (const file of ["report.json", "junit.xml", "logs/mine.log", ...Object.keys(sizes)])
    scratch.write(`out/${file}`, "old");

  run("next", "provider.log");

  expect(logs()).toEqual(["edited.log", "mine.log", "provider.log", "provider.log.kept"]);
  expect(["report.json.kept", "junit.xml.kept"].map(read)).toEqual(["old", "old"]);
  expect(["report.json", "logs/provider.log"].map(read)).toEqual([report("next"), "next"]);
});

test.each(["", '{"formatVersion": 2, "fil', "null", "{}"])(
  "an inventory of %j stops no run, loses nothing, and leaves no old pass",
  (content) => {
    run("pass", "provider.log");
    scratch.write("out/.rig-files.json", content);

    out.check();
    out.withdrawReports();

    expect(existsSync(scratch.path("out/report.json"))).toBe(false);
    expect(["report.json.kept", ".rig-files.json.kept", "logs/provider.log"].map(read)).toEqual([
      report("pass"),
      content,
      "pass",
    ]);
  },
);

test("wherever a run is killed, the next knows its files", () => {
  for (let done = 0, wasKilled = true; wasKilled; done++) {
    run("first", "provider.log");
    steps.left = done;
    try {
      run("killed", "provider.log", "etcd.log");
      out.write("report.json", report("again"));
      wasKilled = false;
    } catch (error) {
      expect(error.message).toContain("killed");
    } finally {
      steps.left = Infinity;
    }

    run("next", "provider.log");

    const files = filesBelow(out.path).filter((file) => !file.endsWith(".draft"));
    expect(files.sort()).toEqual([".rig-files.json", "logs/provider.log", "report.json"]);
  }
});

test.each([
  { "logs/../../precious": null },
  { formatVersion: 2, files: { "logs/../../precious": [{ size: 4, sha256: sha256("mine") }] } },
])("an inventory cannot name a file outside the logs", (inventory) => {
  const outside = scratch.write("precious", "mine");
  scratch.write("out/.rig-files.json", JSON.stringify(inventory));

  run("next");

  expect(existsSync(outside)).toBe(true);
});

test("reports that were withdrawn can be put back", () => {
  run("pass", "provider.log");

  const restore = out.withdrawReports();
  expect(existsSync(scratch.path("out/report.json"))).toBe(false);
  out.write("summary.md", "# ERROR: unfinished");
  restore();

  expect([read("report.json"), ...logs()]).toEqual([report("pass"), "provider.log"]);
  expect(existsSync(scratch.path("out/summary.md"))).toBe(false);
});
