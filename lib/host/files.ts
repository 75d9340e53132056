import {
  appendFileSync,
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Readers see the old content or the new, never a part. */
export function writeWhole(path: string, content: string, mode?: number): void {
  const draft = `${path}.${process.pid}.draft`;
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Writes a file that only its owner can read. */
export function writePrivate(path: string, content: string, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWhole(path, content, mode);
}

/** The entries of a folder that may not exist. */
export function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

/** The relative paths of the regular files at any depth in a folder that may not exist. */
export function filesBelow(
  folder: string,
  enters: (subfolder: string) => boolean = () => true,
): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isFile()) return entry.name;
    if (!entry.isDirectory() || !enters(entry.name)) return [];
    return filesBelow(join(folder, entry.name), enters).map((file) => join(entry.name, file));
  });
}

/** The size of each file below a folder, by its relative path. */
export function sizesBelow(folder: string): Record<string, number> {
  return Object.fromEntries(
    filesBelow(folder).map((file) => [file, statSync(join(folder, file)).size]),
  );
}

/** Copies a file from this offset to its end. */
export function copyFrom(source: string, target: string, offset: number): void {
  if (offset === 0) return copyFileSync(source, target);
  const chunk = Buffer.alloc(2 ** 20);
  const file = openSync(source, "r");
  try {
    writeFileSync(target, "", { mode: 0o600 });
    for (let read; (read = readSync(file, chunk, 0, chunk.length, offset)); offset += read)
      appendFileSync(target, chunk.subarray(0, read));
  } finally {
    closeSync(file);
  }
}

export function hasContent(path: string, content: string): boolean {
  return existsSync(path) && readFileSync(path, "utf8") === content;
}

/** Nothing for a file that is missing or damaged. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}
