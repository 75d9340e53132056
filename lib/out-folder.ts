import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { dirname, extname, join, normalize, resolve } from "node:path";
import { z } from "zod";
import { badInput, messageOf, RigError } from "./errors.ts";
import { copyFrom, filesBelow, namesIn, readJson, sizesBelow, writeWhole } from "./host/files.ts";

export const reportFiles = ["report.json", "junit.xml", "summary.md", "report.html"] as const;
export type ReportFile = (typeof reportFiles)[number];

const inventoryFile = ".rig-files.json";

/** The size of each log that the rig wrote, by its path; null until it is copied. */
const inventorySchema = z.record(
  z.string().refine((file) => normalize(file).startsWith("logs/")),
  z.number().nullable(),
);
type Inventory = z.output<typeof inventorySchema>;

/** The logs beside a report from a release that kept no inventory. */
const logOfEarlierRelease =
  /^logs\/(shard-\d+\/)?(tests\/(control\/)?[\w-]+-[0-9a-f]{6}(-\d+)?\/[^/]+|(helpers\/(worker-\d+|control)\/)?(provider|cluster-api|kubemark|hollow-host|(management|workload)-[a-z-]+|hollow-kubelets\/[^/]+)\.log)$/;

/** The folder of `--out`. The rig removes and overwrites only what it wrote there. */
export class OutFolder {
  readonly path: string;

  constructor(stack: string, chosen: string | undefined) {
    this.path = resolve(chosen ?? join("out", stack));
  }

  /** Proves that reports can be written, before a run spends minutes on them. */
  check(): void {
    try {
      mkdirSync(this.path, { recursive: true });
      accessSync(this.path, constants.W_OK);
    } catch (error) {
      throw badInput(
        `out: cannot write to ${this.path} (${messageOf(error)}). Name another with --out.`,
      );
    }
    const logs = lstatSync(this.at("logs"), { throwIfNoEntry: false });
    const taken = [
      ...reportFiles.filter((file) => this.authorOf(file) === "user"),
      ...(logs?.isFile() ? ["logs"] : []),
    ];
    if (taken.length > 0) {
      throw badInput(
        `out: ${this.path} has ${taken.join(" and ")}, which the rig did not write and would overwrite. Move that, or name another folder with --out.`,
      );
    }
  }

  /** Removes the reports and logs of the run before. */
  clear(): void {
    for (const [file, size] of Object.entries(this.inventory())) {
      const stat = lstatSync(this.at(file), { throwIfNoEntry: false });
      if (!stat?.isFile() || (size !== null && stat.size !== size)) continue;
      rmSync(this.at(file));
      for (let dir = dirname(file); dir !== "." && this.isEmptyFolder(dir); dir = dirname(dir))
        rmdirSync(this.at(dir));
    }
    rmSync(this.at(inventoryFile), { force: true });
    this.removeReports();
  }

  /** Takes the reports away, and returns a function that puts them back. */
  withdrawReports(): () => void {
    const inventory = this.inventory();
    const earlier = reportFiles
      .filter((file) => this.authorOf(file) === "rig")
      .map((file) => [file, readFileSync(this.at(file), "utf8")] as const);
    this.removeReports();
    this.saveInventory(inventory);
    return () => {
      this.removeReports();
      for (const [file, content] of earlier) this.write(file, content);
    };
  }

  write(file: ReportFile, content: string): void {
    try {
      // Without an inventory, the user's logs would later be taken for an earlier release's.
      if (!existsSync(this.at(inventoryFile))) this.saveInventory({});
      writeWhole(this.at(file), content);
    } catch (error) {
      throw new RigError(`Cannot write ${this.at(file)}: ${messageOf(error)}`, "host");
    }
  }

  /**
   * Copies what a folder of logs has gained since they had these sizes. Where the user has
   * `provider.log`, the rig's is `provider.rig.log`.
   */
  copyLogs(from: string, to = "logs", earlier: Record<string, number> = {}): void {
    const inventory = this.inventory();
    const gained = Object.entries(sizesBelow(from)).filter(
      ([file, size]) => size !== earlier[file],
    );
    const copies = gained.map(([file]) => {
      let target = join(to, file);
      while (existsSync(this.at(target)) && !(target in inventory))
        target = `${target.slice(0, target.length - extname(target).length)}.rig${extname(target)}`;
      inventory[target] = null;
      return { source: join(from, file), target, offset: earlier[file] ?? 0 };
    });
    this.saveInventory(inventory);
    for (const { source, target, offset } of copies) {
      mkdirSync(dirname(this.at(target)), { recursive: true });
      copyFrom(source, this.at(target), offset);
      inventory[target] = lstatSync(this.at(target)).size;
    }
    this.saveInventory(inventory);
  }

  private removeReports(): void {
    for (const file of reportFiles) {
      const author = this.authorOf(file);
      if (author === "unknown") this.setAside(file);
      if (author === "rig" || author === "unknown") rmSync(this.at(file));
    }
  }

  private setAside(file: string): void {
    let copy = `${file}.damaged`;
    for (let number = 2; existsSync(this.at(copy)); number++) copy = `${file}.damaged-${number}`;
    copyFileSync(this.at(file), this.at(copy));
  }

  /** Each report names its verdict. One that does not may be damaged, and must not stop a run. */
  private authorOf(file: ReportFile): "rig" | "user" | "unknown" | undefined {
    const stat = lstatSync(this.at(file), { throwIfNoEntry: false });
    if (!stat) return undefined;
    if (!stat.isFile()) return "user";
    const text = readFileSync(this.at(file), "utf8");
    const mark = file === "report.json" ? /^\s*{\s*"formatVersion"/ : /[ ">](PASS|FAIL|ERROR): /;
    if (text.trim() === "" || mark.test(text)) return "rig";
    const mayBeDamaged =
      existsSync(this.at(inventoryFile)) ||
      (file === "report.json" && Object.keys(readJson(this.at(file)) ?? {}).length === 0);
    return mayBeDamaged ? "unknown" : "user";
  }

  private inventory(): Inventory {
    if (existsSync(this.at(inventoryFile)))
      return inventorySchema.safeParse(readJson(this.at(inventoryFile))).data ?? {};
    const isReport = z.object({ formatVersion: z.literal(1), verdict: z.string() });
    if (!isReport.safeParse(readJson(this.at("report.json"))).success) return {};
    const logs = filesBelow(this.at("logs")).map((file) => join("logs", file));
    return Object.fromEntries(
      logs.filter((file) => logOfEarlierRelease.test(file)).map((file) => [file, null]),
    );
  }

  private saveInventory(inventory: Inventory): void {
    writeWhole(this.at(inventoryFile), JSON.stringify(inventory));
  }

  private isEmptyFolder(folder: string): boolean {
    return lstatSync(this.at(folder)).isDirectory() && namesIn(this.at(folder)).length === 0;
  }

  private at(file: string): string {
    return join(this.path, file);
  }
}
