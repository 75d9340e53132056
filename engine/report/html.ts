import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { htmlEscape as text } from "escape-goat";
import { isFailing, type ScaleResult, type TestResult } from "../results.ts";
import { detailOf, headline, notesOn, problems, type Report, titleOf } from "./report.ts";
import { remarks } from "./remarks.ts";
import { scaleTables } from "./scale.ts";

const library = (file: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${file}`), "utf8");
const own = (file: string): string => readFileSync(join(import.meta.dirname, "page", file), "utf8");

function row(tag: "td" | "th", cells: (string | number)[]): string {
  return `<tr>${cells.map((cell) => `<${tag}>${text(`${cell}`)}</${tag}>`).join("")}</tr>`;
}

function testRow(test: TestResult): string {
  const { scenario, outcome, seconds } = test;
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
  const options = [...new Set(tests.map(({ outcome }) => outcome))].map(
    (each) => text`<option>${each}</option>`,
  );
  const failuresFirst = tests.toSorted((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  return `<h2>Tests</h2>
<p><label>Filter <input id="filter" type="search"></label>
<label>Outcome <select id="outcome"><option value="">any</option>${options.join("")}</select></label>
<output id="shown"></output></p>
<table id="tests"><thead>${row("th", ["Outcome", "Scenario", "Test", "Notes", "Seconds"])}</thead>
<tbody>${failuresFirst.map(testRow).join("\n")}</tbody></table>`;
}

function plotSection(tests: TestResult[]): string {
  const options = tests
    .filter(({ samples = [] }) => samples.length > 1)
    .sort((a, b) => (b.samples?.length ?? 0) - (a.samples?.length ?? 0))
    .map(
      (test) =>
        text`<option data-seconds="${test.seconds}" data-samples="${JSON.stringify(test.samples)}">${titleOf(test)}</option>`,
    );
  if (options.length === 0) return "";
  return `<h2>Over time</h2>
<p><label>Test <select id="plotted">${options.join("\n")}</select></label></p><div id="plot"></div>`;
}

function scaleSection(scale: ScaleResult): string {
  const tables = scaleTables(scale).map(
    ({ id, caption, header, rows }) => `<p>${text(caption)}</p>
<table id="${id}"><thead>${row("th", header)}</thead>
<tbody>${rows.map((cells) => row("td", cells)).join("\n")}</tbody></table>`,
  );
  return `<h2>Scale</h2>${tables.join("\n")}`;
}

/** One page that needs no other file, and may load none. */
export function renderHtml(report: Report): string {
  const script = `${library("uPlot.iife.min.js")}\n${own("page.js")}`.replaceAll("\r\n", "\n");
  const hash = createHash("sha256").update(script).digest("base64");
  const body = [
    text`<h1 class="${report.verdict}">${headline(report)}</h1>`,
    ...remarks(report).map((remark) => text`<p>${remark}</p>`),
    ...problems(report).map(
      ({ title, detail }, index) =>
        text`<details class="problem" ${index < 3 ? "open" : ""}><summary>${title}</summary><pre>${detail}</pre></details>`,
    ),
    plotSection(report.tests),
    report.scale ? scaleSection(report.scale) : "",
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
