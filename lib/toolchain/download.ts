import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

/** Saves what a URL serves, and stops as soon as that is more than `maxMiB`. */
export async function download(
  url: string,
  file: string,
  maxMiB: number,
  signal?: AbortSignal,
): Promise<void> {
  const { ok, status, headers, body } = await fetch(url, { signal });
  if (!ok || !body) throw new Error(`the server answered ${status}`);
  const promised = Number(headers.get("content-length"));
  async function* limited(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (Math.max(bytes, promised) > maxMiB * 2 ** 20)
        throw new Error(`it has more than the limit of ${maxMiB} MiB`);
      yield chunk;
    }
  }
  await pipeline(limited(body), createWriteStream(file, { highWaterMark: 2 ** 22 }));
}
