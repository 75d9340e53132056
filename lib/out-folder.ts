import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { badInput, messageOf, RigError } from "./errors.ts";
import { sha256, sha256Of } from "./hash.ts";
import { chunksOf, entryAt, namesIn, sizesBelow, writeWhole } from "./host/files.ts";
import { Inventory, inventoryFile, type ReportFile, reportFiles } from "./out-inventory.ts";

export type { ReportFile };

/**
 * The folder of `--out`. The rig removes and overwrites only what it recorded writing there, and is
 * unchanged. A report that it cannot prove unchanged is kept under another name.
 */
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
    const inventory = new Inventory(this.path);
    this.refuse([
      ...reportFiles.filter((file) => this.isUsers(file, inventory)),
      ...(this.canBeFolder("logs") ? [] : ["logs"]),
      ...this.inPlaceOfInventory(),
    ]);
  }

  /** Removes the reports and logs of the run before. */
  clear(): void {
    const inventory = this.openInventory();
    this.removeReports(inventory);
    for (const log of inventory.names()) {
      if (inventory.ownVersion(log)) this.removeLog(log);
      inventory.forget(log);
    }
    inventory.save();
  }

  /** Takes the reports away, and returns a function that puts them back. */
  withdrawReports(): () => void {
    const inventory = this.openInventory();
    const earlier = reportFiles
      .filter((file) => inventory.ownVersion(file))
      .map((file) => [file, readFileSync(this.at(file), "utf8")] as const);
    this.removeReports(inventory);
    inventory.save();
    return () => {
      this.withdrawReports();
      for (const [file, content] of earlier) this.write(file, content);
    };
  }

  write(file: ReportFile, content: string): void {
    try {
      const inventory = this.openInventory();
      if (this.isUsers(file, inventory)) this.refuse([file]);
      const present = inventory.ownVersion(file);
      if (!present) this.keepReport(file);
      const next = { size: Buffer.byteLength(content), sha256: sha256(content) };
      inventory.expect(file, next, present);
      inventory.save();
      writeWhole(this.at(file), content);
    } catch (error) {
      if (error instanceof RigError) throw error;
      throw new RigError(`Cannot write ${this.at(file)}: ${messageOf(error)}`, "host");
    }
  }

  /**
   * Gives the user a file, under this name or with a number in it, and returns that name. No later run
   * removes it, as one may be reading it.
   */
  add(wanted: string, content: string): string {
    let name = wanted;
    for (let number = 2; entryAt(this.at(name)); number++)
      name = wanted.replace(".", `-${number}.`);
    writeWhole(this.at(name), content);
    return name;
  }

  /**
   * Copies what a folder of logs has gained since they had these sizes. Where the user has
   * `provider.log`, the rig's is `provider.rig.log`.
   */
  copyLogs(from: string, to = "logs", earlier: Record<string, number> = {}): void {
    const inventory = this.openInventory();
    const gained = Object.entries(sizesBelow(from)).filter(
      ([file, size]) => size !== earlier[file],
    );
    const taken = new Set<string>();
    const copies = gained.map(([file, end]) => {
      // A log may still be growing, so the hash and the copy both stop at its present size.
      const start = Math.min(earlier[file] ?? 0, end);
      const read = (): Iterable<Buffer> => chunksOf(join(from, file), start, end);
      const target = this.placeForLog(join(to, file), inventory, taken);
      const next = { size: end - start, sha256: sha256Of(read()) };
      inventory.expect(target, next, inventory.ownVersion(target));
      taken.add(target);
      return { target, read, mode: statSync(join(from, file)).mode };
    });
    inventory.save();
    for (const { target, read, mode } of copies) {
      mkdirSync(dirname(this.at(target)), { recursive: true });
      writeWhole(this.at(target), read(), mode);
    }
  }

  /** For a change to the folder. What an unusable record may have covered is first kept aside. */
  private openInventory(): Inventory {
    this.refuse(this.inPlaceOfInventory());
    const inventory = new Inventory(this.path);
    if (!inventory.isUnusable) return inventory;
    for (const file of reportFiles) this.keepReport(file);
    // The record goes last, so that the next run finishes this after a kill.
    for (const file of [...inventory.unprovenLogs, inventoryFile]) this.keep(file);
    return new Inventory(this.path);
  }

  private inPlaceOfInventory(): string[] {
    return entryAt(this.at(inventoryFile))?.isFile() === false ? [inventoryFile] : [];
  }

  /** The rig makes no link or folder of a report's name. */
  private isUsers(file: ReportFile, inventory: Inventory): boolean {
    const entry = entryAt(this.at(file));
    if (!entry) return false;
    return !entry.isFile() || !(inventory.lists(file) || inventory.isUnusable);
  }

  private refuse(files: string[]): void {
    if (files.length === 0) return;
    throw badInput(
      `out: ${this.path} has ${files.join(" and ")}, which the rig did not write, or has no record of, and would overwrite. Move that, or name another folder with --out.`,
    );
  }

  private removeReports(inventory: Inventory): void {
    for (const file of reportFiles) {
      if (inventory.ownVersion(file)) rmSync(this.at(file));
      else if (inventory.lists(file)) this.keepReport(file);
      inventory.forget(file);
    }
  }

  private removeLog(file: string): void {
    rmSync(this.at(file));
    for (let dir = dirname(file); dir !== "." && this.isEmptyFolder(dir); dir = dirname(dir))
      rmdirSync(this.at(dir));
  }

  private keepReport(file: ReportFile): void {
    const kept = this.keep(file);
    if (kept) console.warn(`${this.at(file)} may have been edited, and is kept as ${kept}.`);
  }

  /** Returns the new name. It has another extension, so that no `*.xml` picks up an old verdict. */
  private keep(file: string): string | undefined {
    if (!entryAt(this.at(file))?.isFile()) return undefined;
    let kept = `${file}.kept`;
    for (let number = 2; entryAt(this.at(kept)); number++) kept = `${file}.kept-${number}`;
    renameSync(this.at(file), this.at(kept));
    return kept;
  }

  private placeForLog(wanted: string, inventory: Inventory, taken: Set<string>): string {
    const isFree = (file: string): boolean =>
      !taken.has(file) && (!entryAt(this.at(file)) || Boolean(inventory.ownVersion(file)));
    const parts = wanted.split("/");
    return parts.reduce((parent, part, index) => {
      const fits = index === parts.length - 1 ? isFree : this.canBeFolder.bind(this);
      let name = part;
      while (!fits(join(parent, name)))
        name = `${name.slice(0, name.length - extname(name).length)}.rig${extname(name)}`;
      return join(parent, name);
    });
  }

  private canBeFolder(name: string): boolean {
    return !entryAt(this.at(name)) || existsSync(`${this.at(name)}/`);
  }

  private isEmptyFolder(folder: string): boolean {
    return (
      Boolean(entryAt(this.at(folder))?.isDirectory()) && namesIn(this.at(folder)).length === 0
    );
  }

  private at(file: string): string {
    return join(this.path, file);
  }
}
