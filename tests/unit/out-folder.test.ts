import { existsSync, readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { filesBelow } from "../../lib/host/files.ts";
import { OutFolder } from "../../lib/out-folder.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const read = (file) => readFileSync(scratch.path("out", file), "utf8");
const logs = () => filesBelow(scratch.path("out", "logs")).sort();
const report = (verdict) => JSON.stringify({ formatVersion: 1, verdict });
let out;

beforeEach(() => {
  out = new OutFolder("dev", scratch.path("out"));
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

test("a log that the user has since replaced is theirs", () => {
  run("first", "provider.log");
  scratch.write("out/logs/provider.log", "my own notes");

  run("second", "provider.log");

  expect(read("logs/provider.log")).toBe("my own notes");
});

test.each([
  ["summary.md", "# My notes"],
  ["junit.xml", "<testsuites/>"],
  ["report.json", '{"coverage": 80}'],
  ["logs", "a file"],
])("a folder with the user's own %s is refused", async (file, content) => {
  scratch.write(`out/${file}`, content);

  expect(await refusal(() => out.check())).toContain(`has ${file}, which the rig did not write`);
  expect(read(file)).toBe(content);
});

test.each(["", '{"formatVersion": 1, "verd', "null", "{}", "\0\0\0"])(
  "a report of %j stops no run",
  (content) => {
    scratch.write("out/report.json", content);

    run("next");

    expect(read("report.json")).toBe(report("next"));
  },
);

test("a report that may be the user's text is kept aside", () => {
  scratch.write("out/report.json", "my notes");

  run("next");

  expect(read("report.json.damaged")).toBe("my notes");
});

test("the logs of a release that kept no inventory are replaced, and the user's stay", () => {
  scratch.write("out/report.json", report("pass"));
  const old = ["provider.log", "helpers/worker-1/workload-etcd.log", "tests/a-123abc/suite.log"];
  for (const file of [...old, "build.log", "tests/mine.txt"])
    scratch.write(`out/logs/${file}`, "old");

  run("next", "provider.log");

  expect(logs()).toEqual(["build.log", "provider.log", "tests/mine.txt"]);
  expect(read("logs/provider.log")).toBe("next");
});

test("an inventory cannot name a file outside the logs", () => {
  const outside = scratch.write("precious", "mine");
  scratch.write("out/.rig-files.json", JSON.stringify({ "logs/../../precious": null }));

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
