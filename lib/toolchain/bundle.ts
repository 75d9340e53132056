// The built programs and manifests of one platform as one file, for a set-up with no compiler.
import { cpSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { create } from "tar";
import { z } from "zod";
import { badInput, culpritOf, messageOf, RigError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { chunksOf, filesBelow, readJson, replaceUserFile } from "../host/files.ts";
import { withScratch } from "../host/scratch.ts";
import { rigCache } from "../paths.ts";
import { maxPackedMiB, unpackArchive } from "./archive.ts";
import { ensureCached } from "./cache.ts";
import { checksumsFile, isIntact } from "./checksums.ts";
import { download } from "./download.ts";
import { hostPlatform } from "./go.ts";
import { everydayPrograms, programNames, programPath, pulumiPrograms } from "./programs.ts";
import { isUrl, manifestFolderOf } from "./upstream.ts";
import { modules } from "./versions.ts";

const indexFile = "bundle.json";
const platform = `${hostPlatform.GOOS}/${hostPlatform.GOARCH}`;

const indexSchema = z.object({
  formatVersion: z.literal(1),
  platform: z.string(),
  /** The hash of each folder of the cache that it holds. */
  folders: z.record(z.string(), z.string()),
});

/** Relative to the cache. A program's folder is named for all that it is made from. */
function foldersOf(programs: typeof programNames): string[] {
  return [
    ...programs.map((name) => dirname(programPath(name))),
    ...[modules.clusterApi, modules.karpenter].map(manifestFolderOf),
  ].map((folder) => relative(rigCache(), folder));
}

const isCached = (folder: string): boolean => isIntact(join(rigCache(), folder));

function hashOf(folder: string): string | undefined {
  return contentHash(folder, new RegExp(`^(?!\\${checksumsFile}$)`));
}

/** Packs all that the cache has of this release. */
export async function writeBundle(file: string): Promise<void> {
  const folders = foldersOf(programNames).filter(isCached);
  const hashes = folders.map((folder) => [folder, hashOf(join(rigCache(), folder))]);
  const index = { formatVersion: 1, platform, folders: Object.fromEntries(hashes) as object };
  const files = folders.flatMap((folder) =>
    filesBelow(join(rigCache(), folder))
      .filter((name) => name !== checksumsFile)
      .map((name) => join(folder, name)),
  );
  writeFileSync(join(rigCache(), indexFile), JSON.stringify(index, null, 2));
  try {
    await withScratch(async (scratch) => {
      const packed = join(scratch, "bundle.tar.gz");
      const options = { file: packed, cwd: rigCache(), gzip: true, portable: true };
      await create(options, [indexFile, ...files]);
      replaceUserFile(file, chunksOf(packed));
    });
  } finally {
    rmSync(join(rigCache(), indexFile), { force: true });
  }
}

/** Fills the cache from the bundle that RIG_BUNDLE names, if the cache lacks anything that a run needs. */
export async function takeBundle(signal?: AbortSignal): Promise<void> {
  const source = process.env.RIG_BUNDLE;
  const needed = foldersOf(everydayPrograms.filter((name) => !pulumiPrograms.includes(name)));
  if (!source || needed.every(isCached)) return;
  await withScratch(async (scratch) => {
    const unpacked = join(scratch, "unpacked");
    const folders = await unpack(await fileOf(source, scratch, signal), unpacked).catch(
      (error: unknown) => {
        throw culpritOf(error) === "host" ? error : refusal(source, messageOf(error));
      },
    );
    for (const folder of folders) {
      const copy = (draft: string): void =>
        cpSync(join(unpacked, folder), draft, { recursive: true });
      await ensureCached(join(rigCache(), folder), copy, signal);
    }
  });
}

function refusal(source: string, reason: string): RigError {
  // A URL may have a password, or a signature in its query.
  const name = isUrl(source) ? source.replace(/(?<=\/\/)[^/]*@|[?#].*/g, "") : resolve(source);
  return badInput(
    `RIG_BUNDLE: cannot use ${name}: ${reason.replaceAll(source, name)}. Name the bundle of this release for ${platform}, or unset it to compile.`,
  );
}

async function fileOf(source: string, scratch: string, signal?: AbortSignal): Promise<string> {
  if (!isUrl(source)) {
    if (statSync(source, { throwIfNoEntry: false })?.isFile()) return source;
    throw refusal(source, "there is no such file");
  }
  const file = join(scratch, "download");
  try {
    await download(source, file, maxPackedMiB, signal);
    return file;
  } catch (error) {
    throw culpritOf(error) === "host" ? error : refusal(source, messageOf(error));
  }
}

/** Unpacks and verifies the folders that this release uses, and returns their names. */
async function unpack(file: string, target: string): Promise<string[]> {
  const wanted = foldersOf(programNames);
  const isWanted = (path: string): boolean =>
    path === indexFile || wanted.some((folder) => path.startsWith(`${folder}/`));
  mkdirSync(target);
  await unpackArchive(file, target, isWanted);
  if (!existsSync(join(target, indexFile))) throw new Error("`rig bundle` did not make it");
  const index = indexSchema.safeParse(readJson(join(target, indexFile))).data;
  if (!index) throw new Error(`its ${indexFile} is not of format 1`);
  if (index.platform !== platform) throw new Error(`it is for ${index.platform}`);
  const folders = wanted.filter((folder) => folder in index.folders);
  if (!folders.some((folder) => folder.startsWith("programs/")))
    throw new Error("it has no program of this release");
  const damaged = folders.find((folder) => hashOf(join(target, folder)) !== index.folders[folder]);
  if (damaged) throw new Error(`it is damaged (${damaged} does not match its checksum)`);
  return folders;
}
