import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { htmlEscape as text } from "escape-goat";
import { type Report } from "../record/report.ts";
import { isFailing, type TestResult } from "../record/results.ts";
import { clockTime, type Write } from "../record/writes.ts";
import { bugHeader, bugRows } from "./bugs.ts";
import { featureHeader, featureRows } from "./features.ts";
import { happenedDuring, type Problem, problems } from "./problems.ts";
import { remarks } from "./remarks.ts";
import { detailOf, headline, notesOn, outcomeWord, titleOf } from "./report.ts";
import { scaleTables, type Table } from "./scale.ts";
import { soakTables } from "./soak.ts";

const library = (file: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${file}`), "utf8");
const own = (file: string): string => readFileSync(join(import.meta.dirname, "page", file), "utf8");

function row(tag: "td" | "th", cells: (string | number)[]): string {
  return `<tr>${cells.map((cell) => `<${tag}>${text(`${cell}`)}</${tag}>`).join("")}</tr>`;
}

function testRow(test: TestResult): string {
  const { scenario, seconds } = test;
  const outcome = outcomeWord(test);
  const detail = detailOf(test);
  const name = detail
    ? text`<details><summary>${titleOf(test)}</summary><pre>${detail}</pre></details>`
    : text(titleOf(test));
  return [
    text`<tr data-outcome="${outcome}"><td class="${outcome}">${outcome}</td><td>${scenario}</td>`,
    `<td>${name}</td>`,
    text`<td>${notesOn(test)}</td><td>${seconds}</td></tr>`,
  ].join("");
}

function testsSection(tests: TestResult[]): string {
  const options = [...new Set(tests.map(outcomeWord))].map(
    (each) => text`<option>${each}</option>`,
  );
  const rank = (test: TestResult): number =>
    ["failed", "violated"].includes(outcomeWord(test)) ? 2 : Number(isFailing(test));
  const failuresFirst = tests.toSorted((a, b) => rank(b) - rank(a));
  return `<h2>Tests</h2>
<p><label>Filter <input id="filter" type="search"></label>
<label>Outcome <select id="outcome"><option value="">any</option>${options.join("")}</select></label>
<output id="shown"></output></p>
<table id="tests"><thead>${row("th", ["Outcome", "Scenario", "Test", "Notes", "Seconds"])}</thead>
<tbody>${failuresFirst.map(testRow).join("\n")}</tbody></table>`;
}

/** A column for each actor, with time running down. */
function lanes(writes: Write[]): string {
  const actors = [...new Set(writes.map(({ actor }) => actor))];
  const rows = writes.map(({ at, actor, verb, object, change, deciding }) => {
    const cell = text`<td class="${deciding ? "write deciding" : "write"}">${verb} <b>${object}</b><br>${change}</td>`;
    const cells = actors.map((lane) => (lane === actor ? cell : "<td></td>"));
    return `<tr><td>${text(clockTime(at))}</td>${cells.join("")}</tr>`;
  });
  return `<table class="lanes"><thead>${row("th", ["UTC", ...actors])}</thead>
<tbody>${rows.join("\n")}</tbody></table>`;
}

function problemSection({ title, detail, history = [], evidence }: Problem, index: number): string {
  // Each part is encoded, so that a report from elsewhere cannot make this a link to another site.
  const folder = `./${evidence?.split("/").map(encodeURIComponent).join("/")}`;
  return [
    text`<details class="problem" ${index < 3 ? "open" : ""}><summary>${title}</summary><pre>${detail}</pre>`,
    evidence ? text`<p><a href="${folder}/">Evidence</a></p>` : "",
    history.length > 0 ? lanes(history) : "",
    "</details>",
  ].join("");
}

function plotSection({ tests, violations }: Report): string {
  const marksOn = (test: TestResult): [number, string][] =>
    violations.flatMap((each) =>
      each.at && test.startedAt && happenedDuring(each, test)
        ? [[(Date.parse(each.at) - Date.parse(test.startedAt)) / 1000, each.invariant]]
        : [],
    );
  const options = tests
    .filter(({ samples = [] }) => samples.length > 1)
    .map((test) => ({ test, marks: marksOn(test), length: test.samples?.length ?? 0 }))
    .sort((a, b) => b.marks.length - a.marks.length || b.length - a.length)
    .map(
      ({ test, marks }) =>
        text`<option data-marks="${JSON.stringify(marks)}" data-seconds="${test.seconds}" data-samples="${JSON.stringify(test.samples)}">${titleOf(test)}</option>`,
    );
  if (options.length === 0) return "";
  return `<h2>Over time</h2>
<p><label>Test <select id="plotted">${options.join("\n")}</select></label></p><div id="plot"></div>`;
}

function table(id: string, header: string[], rows: (string | number)[][]): string {
  return `<table id="${id}"><thead>${row("th", header)}</thead>
<tbody>${rows.map((cells) => row("td", cells)).join("\n")}</tbody></table>`;
}

function bugsSection(report: Report): string {
  const rows = bugRows(report);
  return rows.length > 0 ? `<h2>Known bugs</h2>${table("bugs", bugHeader, rows)}` : "";
}

function featuresSection(report: Report): string {
  const rows = featureRows(report);
  return rows.length > 0 ? `<h2>Features</h2>${table("features", featureHeader, rows)}` : "";
}

function tablesSection(title: string, tables: Table[]): string {
  const parts = tables.map(
    ({ id, caption, header, rows }) => `<p>${text(caption)}</p>\n${table(id, header, rows)}`,
  );
  return parts.length > 0 ? `<h2>${title}</h2>${parts.join("\n")}` : "";
}

/** One page that needs no other file, and may load none. */
export function renderHtml(report: Report): string {
  const script = `${library("uPlot.iife.min.js")}\n${own("page.js")}`.replaceAll("\r\n", "\n");
  const hash = createHash("sha256").update(script).digest("base64");
  const body = [
    text`<h1 class="${report.verdict}">${headline(report)}</h1>`,
    ...problems(report).map(problemSection),
    ...remarks(report).map((remark) => text`<p>${remark}</p>`),
    bugsSection(report),
    featuresSection(report),
    plotSection(report),
    tablesSection("Scale", report.scale ? scaleTables(report.scale) : []),
    tablesSection("Soak", soakTables(report)),
    testsSection(report.tests),
  ];
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>${text(headline(report))}</title>
<style>${library("uPlot.min.css")}${own("page.css")}</style></head>
<body>${body.join("\n")}
<script type="module">${script}</script></body></html>
`;
}
