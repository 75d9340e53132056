// Rewrites the table of spec times from the report of a whole run on the reference provider.
import { writeFileSync } from "node:fs";
import { type SpecFacts, specFactsPath } from "../lib/spec-facts.ts";
import { readReport } from "./report/read.ts";

const rows = readReport(process.argv[2] ?? "report.json")
  .tests.filter(({ scenario, outcome }) => scenario === "core" && outcome === "passed")
  .map(({ name, seconds, samples = [] }) => {
    const launches = samples.some(([, , nodeClaims]) => nodeClaims > 0);
    const facts: SpecFacts = { seconds: Math.ceil(seconds), launches };
    return `  ${JSON.stringify(name)}: ${JSON.stringify(facts)}`;
  });
writeFileSync(specFactsPath, `{\n${rows.sort().join(",\n")}\n}\n`);
