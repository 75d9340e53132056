// What the rig wrote to the folder of `--out`. Nothing else tells its files from the user's.
import { rmSync } from "node:fs";
import { join, normalize } from "node:path";
import { z } from "zod";
import { sha256Of } from "./hash.ts";
import { chunksOf, entryAt, readJson, writeWhole } from "./host/files.ts";

export const inventoryFile = ".rig-files.json";
export const reportFiles = ["report.json", "junit.xml", "summary.md", "report.html"] as const;
export type ReportFile = (typeof reportFiles)[number];

const logPath = z.string().refine((file) => normalize(file).startsWith("logs/"));
const versionSchema = z.object({ size: z.number(), sha256: z.string() });
const inventorySchema = z.object({
  formatVersion: z.literal(2),
  files: z.record(z.union([z.enum(reportFiles), logPath]), z.array(versionSchema)),
});
/** Format 1 has each log's size, or null, and no report. */
const firstFormatSchema = z.record(logPath, z.number().nullable());

/** One content of a file. */
export type Version = z.output<typeof versionSchema>;

export class Inventory {
  /** The rig has used the folder, and its record is damaged or of format 1. */
  readonly isUnusable: boolean;
  /** The logs that a record of format 1 lists. A size cannot prove that one is unchanged. */
  readonly unprovenLogs: string[];
  private readonly files: Map<string, Version[]>;
  private readonly path: string;

  constructor(private readonly folder: string) {
    this.path = join(folder, inventoryFile);
    const isThere = entryAt(this.path)?.isFile() ?? false;
    const content = isThere ? readJson(this.path) : undefined;
    const { data } = inventorySchema.safeParse(content);
    this.files = new Map(Object.entries(data?.files ?? {}));
    this.isUnusable = isThere && !data;
    this.unprovenLogs = Object.entries(firstFormatSchema.safeParse(content).data ?? {})
      .filter(([file, size]) => [null, entryAt(join(folder, file))?.size].includes(size))
      .map(([file]) => file);
  }

  names(): string[] {
    return [...this.files.keys()];
  }

  lists(file: string): boolean {
    return this.files.has(file);
  }

  /** The file's content, if the rig wrote that. */
  ownVersion(file: string): Version | undefined {
    const path = join(this.folder, file);
    const entry = entryAt(path);
    const alike = this.files.get(file)?.filter(({ size }) => size === entry?.size) ?? [];
    if (!entry?.isFile() || alike.length === 0) return undefined;
    const hash = sha256Of(chunksOf(path));
    return alike.find(({ sha256 }) => sha256 === hash);
  }

  /** Save this before the file is written. A kill may leave the old content or the new, so both count. */
  expect(file: string, next: Version, present: Version | undefined): void {
    this.files.set(file, present ? [present, next] : [next]);
  }

  forget(file: string): void {
    this.files.delete(file);
  }

  save(): void {
    const content = { formatVersion: 2, files: Object.fromEntries(this.files) };
    if (this.files.size > 0) writeWhole(this.path, JSON.stringify(content));
    else rmSync(this.path, { force: true });
  }
}
