import { type Report } from "../record/report.ts";
import { bugHeader, bugRows } from "./bugs.ts";
import { featureHeader, featureRows } from "./features.ts";
import { problems } from "./problems.ts";
import { remarks } from "./remarks.ts";
import { headline, notesOn, outcomeWord, titleOf } from "./report.ts";
import { scaleTables } from "./scale.ts";
import { soakTables } from "./soak.ts";

/** Text that Markdown shows as it is, on one line. */
export function plain(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&~$@#]/g, "\\$&");
}

/** A code block that nothing in the text can close. */
export function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function table(header: string[], rows: (string | number)[][]): string {
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => plain(`${cell}`)).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

export function renderSummary(report: Report): string {
  const { tests, scale } = report;
  const blocks = [
    `# ${plain(headline(report))}`,
    ...problems(report).flatMap(({ title, detail }) => [`## ${plain(title)}`, fenced(detail)]),
  ];
  if (blocks.length > 1) blocks.push("## The run");
  blocks.push(...remarks(report).map(plain));
  const bugs = bugRows(report);
  if (bugs.length > 0) blocks.push("## Known bugs", table(bugHeader, bugs));
  const features = featureRows(report);
  if (features.length > 0) blocks.push("## Features", table(featureHeader, features));
  const sections = { Scale: scale ? scaleTables(scale) : [], Soak: soakTables(report) };
  for (const [title, tables] of Object.entries(sections)) {
    if (tables.length > 0) blocks.push(`## ${title}`);
    for (const { caption, header, rows } of tables)
      blocks.push(plain(caption), table(header, rows));
  }
  if (tests.length > 0) {
    const rows = tests.map((test) => [
      test.scenario,
      titleOf(test),
      outcomeWord(test),
      test.seconds,
      notesOn(test),
    ]);
    blocks.push("## Tests", table(["Scenario", "Test", "Outcome", "Seconds", "Notes"], rows));
  }
  return `${blocks.join("\n\n")}\n`;
}
