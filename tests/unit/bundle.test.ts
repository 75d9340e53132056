import { once } from "node:events";
import { createReadStream, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join, relative } from "node:path";
import { Readable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { create, extract, Header } from "tar";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { filesBelow } from "../../lib/host/files.ts";
import { takeBundle, writeBundle } from "../../lib/toolchain/bundle.ts";
import { ensureCached } from "../../lib/toolchain/cache.ts";
import { isBuilt, programPath } from "../../lib/toolchain/programs.ts";
import { downloaded } from "../../lib/toolchain/upstream.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
let file, etcd;

// A bundle that has etcd alone, and then an empty cache.
beforeEach(async () => {
  vi.stubEnv("RIG_CACHE", scratch.path("full"));
  onTestFinished(() => void vi.unstubAllEnvs());
  await ensureCached(dirname(programPath("etcd")), (draft) =>
    writeFileSync(join(draft, "etcd"), "the program", { mode: 0o755 }),
  );
  [file, etcd] = [scratch.path("rig.tar.gz"), relative(scratch.path("full"), programPath("etcd"))];
  await writeBundle(file);
  vi.stubEnv("RIG_CACHE", scratch.path("empty"));
  vi.stubEnv("RIG_BUNDLE", file);
});

async function repack(path, change) {
  const cwd = scratch.path("repacked");
  mkdirSync(cwd);
  await extract({ file, cwd });
  writeFileSync(join(cwd, path), change(readFileSync(join(cwd, path), "utf8")));
  await create({ file, cwd, gzip: true }, filesBelow(cwd));
}

async function serve(respond) {
  const server = createServer(respond);
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}/rig.tar.gz`;
}

test("a bundle fills the cache with what it has, and leaves the rest to be built", async () => {
  await takeBundle();

  expect([isBuilt("etcd"), isBuilt("kube-apiserver")]).toEqual([true, false]);
  expect(readFileSync(programPath("etcd"), "utf8")).toBe("the program");
});

test("a bundle may be at a URL", async () => {
  const address = await serve((_, response) => createReadStream(file).pipe(response));
  vi.stubEnv("RIG_BUNDLE", `http://${address}`);

  await takeBundle();

  expect(isBuilt("etcd")).toBe(true);
});

test.each(["http://ADDRESS?signature=hush", "http://me:hush@ADDRESS"])(
  "the refusal of %s holds no credential",
  async (url) => {
    const address = await serve((_, response) => response.writeHead(403).end());
    vi.stubEnv("RIG_BUNDLE", url.replace("ADDRESS", address));

    const { message } = await takeBundle().catch((error) => error);

    expect(message).toContain(`cannot use http://${address}: `);
    expect(message).not.toContain("hush");
  },
);

const inIndex = (from, to) => () => repack("bundle.json", (text) => text.replace(from, to));

test.each([
  ["is missing", () => vi.stubEnv("RIG_BUNDLE", "gone"), "no such file"],
  ["is cut short", () => writeFileSync(file, readFileSync(file).subarray(0, 150)), "damaged"],
  ["is a page", () => writeFileSync(file, "<html>Sign in</html>"), "damaged"],
  ["has a changed program", () => repack(etcd, () => "another"), "does not match its checksum"],
  ["is for another platform", inIndex(/"platform": ".*"/, '"platform": "aix/ppc"'), "for aix/ppc"],
  ["is of another release", inIndex("programs/etcd-", "programs/etcd-0"), "no program of this"],
])("a bundle that %s is refused, and changes nothing", async (_, spoil, told) => {
  await spoil();

  await expect(takeBundle()).rejects.toMatchObject({
    fault: "input",
    message: expect.stringContaining(told),
  });
  expect(isBuilt("etcd")).toBe(false);
});

test("a bundle may have lost its gzip on the way", async () => {
  writeFileSync(file, gunzipSync(readFileSync(file)));

  await takeBundle();

  expect(isBuilt("etcd")).toBe(true);
});

const mib = 2 ** 20;
const zeros = gzipSync(Buffer.alloc(mib));
const zerosOf = (mebibytes) => Array(mebibytes).fill(zeros);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

function header(path, size) {
  const block = Buffer.alloc(512);
  new Header({ path, size, type: "File", mode: 0o644 }).encode(block);
  return gzipSync(block);
}

// Joined gzip members unpack as one stream. Each of these but the last two has 8 GiB.
test.each([
  ["one wanted entry", () => [header(etcd, 8191 * mib), ...zerosOf(8191)], "4 GiB"],
  ["one unwanted entry", () => [header("other", 8191 * mib), ...zerosOf(8191)], "4 GiB"],
  ["many wanted entries", () => times(8192, (n) => [header(etcd + n, mib), zeros]), "4 GiB"],
  ["many unwanted entries", () => times(8192, (n) => [header(`${n}`, mib), zeros]), "4 GiB"],
  ["padding", () => [readFileSync(file), ...zerosOf(8192)], "4 GiB"],
  ["empty entries", () => Array(10_001).fill(header("other", 0)), "4 MiB of headers"],
  ["a second gzip", () => [gzipSync(Buffer.concat(zerosOf(64)))], "holds no tar file"],
])("a bundle that is too large in %s is refused", async (_, members, told) => {
  writeFileSync(file, Buffer.concat(members()));

  expect(await refusal(takeBundle)).toContain(told);
  expect(isBuilt("etcd")).toBe(false);
});

test("a bundle of more than 600 MiB is not read, from a file or from a server", async () => {
  truncateSync(file, 600 * mib + 1);
  expect(await refusal(takeBundle)).toContain("600 MiB packed");

  const address = await serve((_, response) =>
    response.writeHead(200, { "content-length": 600 * mib + 1 }).write("start"),
  );
  vi.stubEnv("RIG_BUNDLE", `http://${address}`);
  expect(await refusal(takeBundle)).toContain("limit of 600 MiB");
});

test("an endless download ends at its limit", async () => {
  function* endless() {
    for (;;) yield zeros;
  }
  const address = await serve((_, response) => Readable.from(endless()).pipe(response));

  expect(await refusal(() => downloaded("crds", `http://${address}`))).toContain("limit of 4 MiB");
});
