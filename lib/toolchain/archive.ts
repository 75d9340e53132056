// Unpacks a tar file from elsewhere, at a cost that its size bounds.
import { createReadStream, statSync } from "node:fs";
import { PassThrough, pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { type ReadEntry, UnpackSync } from "tar";
import { messageOf } from "../errors.ts";
import { chunksOf } from "../host/files.ts";

// Twice the size of a release's bundle. An endless download is read this far.
export const maxPackedMiB = 600;
const maxUnpackedGiB = 4;
// Programs shrink to about a third. Without a ratio, a bomb would be inflated for many seconds.
const maxRatio = 20;
const mibBeforeRatio = 32;
// Headers and padding are far slower to read than the content of files.
const maxOverheadMiB = 4;

class OverLimit extends Error {
  constructor() {
    super(
      `it is over the limit, which is ${maxPackedMiB} MiB packed; unpacked, ${maxUnpackedGiB} GiB and ` +
        `${maxRatio} times its packed size, with ${maxOverheadMiB} MiB of headers and padding`,
    );
  }
}

const isGzip = (start: Buffer | undefined): boolean => start?.[0] === 0x1f && start[1] === 0x8b;

/** Unpacks the regular files that are wanted. Every byte counts toward the limits, wanted or not. */
export async function unpackArchive(
  file: string,
  target: string,
  isWanted: (path: string) => boolean,
): Promise<void> {
  if (statSync(file).size > maxPackedMiB * 2 ** 20) throw new OverLimit();
  let overhead = 0;
  let failure: unknown;
  const unpack = new UnpackSync({
    cwd: target,
    filter(path, entry) {
      const { type, size } = entry as ReadEntry;
      overhead -= size;
      return type === "File" && isWanted(path);
    },
    strict: true,
    preserveOwner: false,
    zstd: false,
  });
  unpack.on("error", (error: unknown) => (failure ??= error));
  try {
    for await (const chunk of inflated(file)) {
      unpack.write(chunk);
      overhead += chunk.length;
      if (overhead > maxOverheadMiB * 2 ** 20) throw new OverLimit();
      if (failure) break;
    }
    unpack.end();
  } catch (error) {
    if (error instanceof OverLimit) throw error;
    failure = error;
  }
  if (failure) throw new Error(`it is damaged (${messageOf(failure)})`);
}

/** The library would inflate it too, but tells nobody of the bytes outside its entries. */
async function* inflated(file: string): AsyncGenerator<Buffer> {
  // A server's Content-Encoding may have taken the gzip off.
  const [start] = chunksOf(file, 0, 2);
  const source = createReadStream(file);
  const decoder = isGzip(start) ? createGunzip({ chunkSize: 2 ** 18 }) : new PassThrough();
  let bytes = 0;
  // An error of either stream ends the loop.
  for await (const chunk of pipeline(source, decoder, () => {}) as AsyncIterable<Buffer>) {
    if (bytes === 0 && (chunk.length < 2 || isGzip(chunk))) throw new Error("it holds no tar file");
    bytes += chunk.length;
    const allowed = mibBeforeRatio * 2 ** 20 + maxRatio * source.bytesRead;
    if (bytes > Math.min(allowed, maxUnpackedGiB * 2 ** 30)) throw new OverLimit();
    yield chunk;
  }
}
