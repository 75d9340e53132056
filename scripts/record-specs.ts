// Adds to the table of spec times, from the report of a run on the reference provider.
import { readReport } from "../engine/record/read-report.ts";
import { specTimes, specTimesPath } from "../engine/suite/spec-facts.ts";
import { replaceUserFile } from "../lib/host/files.ts";

const table = Object.fromEntries(specTimes);
const { tests } = readReport(process.argv[2] ?? "report.json");
for (const { scenario, name, outcome, seconds, samples = [] } of tests) {
  if (scenario !== "core" || outcome !== "passed") continue;
  const launches = samples.some(([, , nodeClaims]) => nodeClaims > 0);
  table[name] = { seconds: Math.ceil(seconds), launches };
}
const sorted = Object.entries(table).sort(([a], [b]) => a.localeCompare(b, "en"));
replaceUserFile(specTimesPath, `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`);
