import { randomBytes } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

/** Text, or bytes that may be too many to hold at once. */
type Content = string | Iterable<Buffer>;

const maxJsonMiB = 64;

/** Readers see the old content or the new, never a part. */
export function writeWhole(path: string, content: Content, mode?: number): void {
  throughDraft(path, mode, (file) => fill(file, content));
}

/** Writes a file that only its owner can read. */
export function writePrivate(path: string, content: string, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWhole(path, content, mode);
}

/**
 * Writes a file that the user named. If that fails, the file is as it was. It keeps its mode, and a
 * link to it stays a link.
 */
export function replaceUserFile(path: string, content: Content, modeIfNew?: number): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A pipe or a device, such as /dev/stdout, has no content to lose and must stay what it is.
  if (old && !old.isFile()) return withOpen(path, "w", undefined, (file) => fill(file, content));
  // A rename would not heed a read-only file.
  if (old) accessSync(path, constants.W_OK);
  throughDraft(behindLinks(path), old ? 0o600 : modeIfNew, (file) => {
    fill(file, content);
    if (old) inherit(file, old);
    // Some file systems report a full disk only now.
    fsyncSync(file);
  });
}

function throughDraft(path: string, mode: number | undefined, write: (file: number) => void): void {
  const draft = `${dirname(path)}/.rig-${randomBytes(6).toString("hex")}.draft`;
  try {
    withOpen(draft, "wx", mode, write);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

function withOpen(
  path: string,
  flags: string,
  mode: number | undefined,
  use: (file: number) => void,
): void {
  const file = openSync(path, flags, mode);
  try {
    use(file);
  } finally {
    closeSync(file);
  }
}

function fill(file: number, content: Content): void {
  for (const part of typeof content === "string" ? [content] : content) writeFileSync(file, part);
}

function inherit(file: number, { uid, gid, mode }: Stats): void {
  try {
    fchownSync(file, uid, gid);
  } catch {
    // Only root may give a file away.
  }
  fchmodSync(file, mode);
}

/** Unlike `realpath`, this follows a link to a file that does not exist yet. */
function behindLinks(path: string): string {
  if (!entryAt(path)?.isSymbolicLink()) return path;
  const target = readlinkSync(path);
  return behindLinks(isAbsolute(target) ? target : `${realpathSync(dirname(path))}/${target}`);
}

/** Whatever has this name, with no link followed. */
export function entryAt(path: string): Stats | undefined {
  return existsSync(`${dirname(path)}/`) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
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

/** The bytes of a file from `start` up to `end`, a little at a time. */
export function* chunksOf(path: string, start = 0, end = Infinity): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (let at = start; at < end;) {
      const chunk = Buffer.allocUnsafe(Math.min(2 ** 18, end - at));
      const read = readSync(file, chunk, 0, chunk.length, at);
      if (read === 0) return;
      at += read;
      yield chunk.subarray(0, read);
    }
  } finally {
    closeSync(file);
  }
}

/** Copies a file from this offset to its end. */
export function copyFrom(source: string, target: string, offset: number): void {
  withOpen(target, "w", 0o600, (file) => fill(file, chunksOf(source, offset)));
}

export function hasContent(path: string, content: string): boolean {
  return existsSync(path) && readFileSync(path, "utf8") === content;
}

/** Nothing for a file that is missing, damaged, or larger than any that the rig writes. */
export function readJson(path: string): unknown {
  try {
    const stat = statSync(path);
    if (!stat.isFile() || stat.size > maxJsonMiB * 2 ** 20) return undefined;
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}
