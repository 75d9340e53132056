import { phases, type ScaleResult } from "../../lib/results.ts";
import { headline, problems, type Report, tally } from "./report.ts";

/** Text that Markdown shows as it is, on one line. */
export function plain(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&~$@#]/g, "\\$&");
}

/** A code block that nothing in the text can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function table(header: string[], rows: (string | number)[][]): string {
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => plain(`${cell}`)).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

function scaleSection({ nodes, outSeconds, inSeconds, perNode }: ScaleResult): string[] {
  const rows = phases.map((phase) => {
    const times = perNode.flatMap(({ seconds }) => seconds[phase] ?? []).sort((a, b) => a - b);
    return [phase, ...[0, Math.floor(times.length / 2), -1].map((index) => times.at(index) ?? "")];
  });
  return [
    "## Scale",
    `${nodes} nodes: out in ${outSeconds} s, back to zero in ${inSeconds} s. Seconds from the first pod:`,
    table(["Phase", "First node", "Median", "Last node"], rows),
  ];
}

export function renderSummary(report: Report): string {
  const { subject, tests, scale, timings } = report;
  const blocks = [
    `# ${plain(headline(report))}`,
    ...(subject.selfTest
      ? ["This run tested the rig's own reference provider, not your code."]
      : []),
    ...subject.warnings.map((warning) => `**Warning:** ${plain(warning)}`),
    [
      `${tally(report)}.`,
      ...(timings.upSeconds === null ? [] : [`Up in ${timings.upSeconds} s.`]),
      ...(timings.destroySeconds === null ? [] : [`Destroyed in ${timings.destroySeconds} s.`]),
    ].join(" "),
    ...problems(report).flatMap(({ title, detail }) => [`## ${plain(title)}`, fenced(detail)]),
    ...(scale ? scaleSection(scale) : []),
  ];
  if (tests.length > 0) {
    const rows = tests.map(({ scenario, name, outcome, seconds }) => [
      scenario,
      name,
      outcome,
      seconds,
    ]);
    blocks.push("## Tests", table(["Scenario", "Test", "Outcome", "Seconds"], rows));
  }
  return `${blocks.join("\n\n")}\n`;
}
