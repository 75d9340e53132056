import { closeSync, openSync, readSync, statSync } from "node:fs";
import { copyFrom } from "./files.ts";

const batchBytes = 2 ** 20;
const longestLine = 1200;
const framesShown = 6;

/** Reads the lines that a log gains from now on. */
export class LogTail {
  private offset: number;

  /** `bytesBack` starts it that far before the log's present end. */
  constructor(
    private readonly path: string,
    bytesBack = 0,
  ) {
    this.offset = Math.max(0, this.size() - bytesBack);
  }

  /** All that it has gained, a mebibyte at a time. A longer line comes in pieces. */
  *batches(): Generator<string[]> {
    const end = this.size();
    while (this.offset < end) {
      const chunk = Buffer.alloc(Math.min(batchBytes, end - this.offset));
      const file = openSync(this.path, "r");
      readSync(file, chunk, 0, chunk.length, this.offset);
      closeSync(file);
      const length = chunk.lastIndexOf("\n") + 1 || (chunk.length < batchBytes ? 0 : batchBytes);
      if (length === 0) return;
      this.offset += length;
      yield chunk.toString("utf8", 0, length).split("\n").filter(Boolean);
    }
  }

  /** What it has gained, or the last mebibyte of that. */
  newLines(): string[] {
    this.offset = Math.max(this.offset, this.size() - batchBytes);
    return [...this.batches()].flat();
  }

  /** Copies what it has gained, if anything. */
  copyTo(target: string): void {
    if (this.size() > this.offset) copyFrom(this.path, target, this.offset);
  }

  private size(): number {
    return statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }
}

/** A Go panic, whether it ended the process or a controller recovered from it. */
export function isPanic(line: string): boolean {
  return isFatalPanic(line) || line.includes("Observed a panic");
}

export function isFatalPanic(line: string): boolean {
  return /^(panic|fatal error): /.test(line);
}

/** The first line of a report of Go's race detector. */
export function isDataRace(line: string): boolean {
  return line.startsWith("WARNING: DATA RACE");
}

export function framesOfLastRace(lines: string[]): string[] {
  return framesIn(lines.slice(lines.findLastIndex(isDataRace) + 1).map((line) => line.trim()));
}

/** A panic's value, the function that raised it and its first frames, if the line is controller-runtime's JSON. */
export function readPanic(line: string): { where: string; value: string; frames: string[] } {
  try {
    const { panic, stacktrace } = JSON.parse(line) as { panic: string; stacktrace: string };
    const frames = framesIn(stacktrace.slice(stacktrace.indexOf("\npanic(")).split("\n"));
    return { where: frames[0]?.split(" ")[0] ?? "", value: shorten(panic), frames };
  } catch {
    return { where: "", value: shorten(line), frames: [] };
  }
}

/** The first frames of the panic that ended a process, from the end of its log. */
export function framesOfLastPanic(lines: string[]): string[] {
  const start = lines.findLastIndex(isFatalPanic);
  return start < 0 ? [] : framesIn(lines.slice(start + 1));
}

/** Go prints a frame as a call, and on the next line its place. The runtime's own say nothing. */
function framesIn(stack: string[]): string[] {
  return stack
    .flatMap((line, index) => {
      if (!/^(?!panic\(|runtime\.)\S.*\)$/.test(line)) return [];
      const name = line.replace(/\([^(]*\)$/, "").replace(/^.*\//, "");
      const place = /((?:[^/\s]+\/)?[^/\s]+:\d+)/.exec(stack[index + 1] ?? "")?.[1];
      return place ? `${name} at ${place}` : name;
    })
    .slice(0, framesShown);
}

/** What a client says that asks for Cluster API's v1beta1 where it is not served. */
export function asksForV1beta1(line: string): boolean {
  return /no matches for (kind \S+ in version \S{1,2})?cluster\.x-k8s\.io\/v1beta1/.test(line);
}

/** An error that no retry can mend: that, a missing permission, or a NodeClaim that its CRD rejects. */
export function isPermanentError(line: string): boolean {
  return (
    asksForV1beta1(line) ||
    /is forbidden: User \S+ cannot |NodeClaim\.karpenter\.sh \S+ is invalid/.test(line)
  );
}

/** Such an error, after its meaning where that is hard to find in it. */
export function describePermanentError(line: string): string {
  const meaning = "it asks for cluster.x-k8s.io/v1beta1, which is not served. Its log says: ";
  return (asksForV1beta1(line) ? meaning : "") + shorten(line);
}

/** What Go's flag parsers say of an argument that they refuse. */
export function isFlagError(line: string): boolean {
  return /^(flag provided but|unknown flag|invalid .*value )/.test(line);
}

/** The line most likely to say why a process failed. */
export function decidingLine(lines: string[]): string {
  const line =
    lines.findLast(isPanic) ??
    // Go's flag package follows its complaint with pages of usage.
    lines.findLast(isFlagError) ??
    lines.findLast((each) => /^[EF]\d{4} |"level":"(error|fatal)"|^error\b/i.test(each)) ??
    lines.at(-1);
  return line === undefined ? "(it logged nothing)" : shorten(line);
}

/** What a line of Karpenter's JSON log says went wrong, if it is an error. */
function errorIn(line: string): string | undefined {
  try {
    const { level, message, error = message } = JSON.parse(line) as Record<string, unknown>;
    return level === "ERROR" && typeof error === "string" ? error : undefined;
  } catch {
    return undefined;
  }
}

/** The last error that came more than once. A healthy controller, too, logs one now and then. */
export function repeatedErrorIn(lines: string[]): string | undefined {
  const errors = lines.flatMap((line) => errorIn(line) ?? []);
  const repeated = errors.findLast((error, index) => errors.indexOf(error) < index);
  return repeated && shorten(repeated);
}

export function shorten(line: string): string {
  const half = longestLine / 2;
  return line.length <= longestLine ? line : `${line.slice(0, half)} … ${line.slice(-half)}`;
}
