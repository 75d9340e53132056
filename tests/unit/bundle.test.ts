import { once } from "node:events";
import { createReadStream, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join, relative } from "node:path";
import { create, extract } from "tar";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { filesBelow } from "../../lib/host/files.ts";
import { takeBundle, writeBundle } from "../../lib/toolchain/bundle.ts";
import { ensureCached } from "../../lib/toolchain/cache.ts";
import { isBuilt, programPath } from "../../lib/toolchain/programs.ts";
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
