import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { Command } from "commander";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { projectRoot } from "../../lib/paths.ts";
import { programPath } from "../../lib/toolchain/programs.ts";
import { withStackSettingFlags } from "../../cli/flags.ts";
import { pruneAndName, restoreKeys } from "../../scripts/github/cache.ts";
import { upsertComment } from "../../scripts/github/comment.ts";
import { flagsOf } from "../../scripts/github/inputs.ts";
import { refusal } from "./support/errors.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const read = (file) => parse(readFileSync(join(projectRoot, file), "utf8"));

test("each of the action's inputs is a flag of rig run", () => {
  const names = Object.keys(read("action.yml").inputs);
  const flags = flagsOf({ ...Object.fromEntries(names.map((name) => [name, "x"])), args: "" });

  const { unknown } = withStackSettingFlags(new Command()).parseOptions(flags);

  expect(flags).toHaveLength(names.length - 3);
  expect(unknown).toEqual([]);
});

test("a value stays one argument, and args are read a line at a time", () => {
  const inputs = {
    provider: ".",
    focus: "a $(b) c",
    nodes: "",
    args: "--repeat 2\r\n\n--fail-fast",
  };

  expect(flagsOf(inputs)).toEqual([
    "--provider=.",
    "--focus=a $(b) c",
    "--repeat=2",
    "--fail-fast",
  ]);
});

test("the reference provider is tested only when asked for by name", async () => {
  expect(flagsOf({ provider: "self-test" })).toEqual([]);
  expect(await refusal(() => flagsOf({ provider: " " }))).toContain("provider input is empty");
  expect(await refusal(() => flagsOf({ provider: ".", args: "--provider=" }))).toContain(
    "args has",
  );
});

test.each([
  "action.yml",
  ".github/actions/toolchain/action.yml",
  ".github/workflows/pull-request.yml",
  ".github/workflows/weekly.yml",
])("%s puts no expression into a script, and pins each action", (file) => {
  const { runs, jobs } = read(file);
  const steps = Object.values(jobs ?? [runs]).flatMap((job) => job.steps);

  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  expect(steps.filter(({ uses }) => uses && !/^\.\/|@[0-9a-f]{40}$/.test(uses))).toEqual([]);
});

test("the cache drops another release's programs, and is named anew when it grows", () => {
  const add = (folder) => mkdirSync(scratch.path("cache", "programs", folder), { recursive: true });
  const [etcd, kind] = ["etcd", "kind"].map((name) => basename(dirname(programPath(name))));
  [etcd, "etcd-0123"].forEach(add);

  const key = pruneAndName();

  expect(readdirSync(scratch.path("cache", "programs"))).toEqual([etcd]);
  expect(restoreKeys().map((prefix) => key.startsWith(prefix))).toEqual([true, true]);
  expect(pruneAndName()).toBe(key);
  add(kind);
  expect(pruneAndName()).not.toBe(key);
});

async function fakeGitHub(comments) {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    const id = /^\/repos\/o\/r\/issues\/comments\/(\d+)$/.exec(pathname)?.[1];
    const page = Number(searchParams.get("page"));
    if (request.headers.authorization !== "Bearer secret") response.statusCode = 403;
    else if (request.method === "PATCH") Object.assign(comments[id], await json(request));
    else if (pathname !== "/repos/o/r/issues/7/comments") response.statusCode = 404;
    else if (request.method === "POST")
      comments.push({ id: comments.length, user: { type: "Bot" }, ...(await json(request)) });
    response.end(JSON.stringify(comments.slice(100 * (page - 1), 100 * page)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  vi.stubEnv("GITHUB_API_URL", `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv("GITHUB_REPOSITORY", "o/r");
  vi.stubEnv("GITHUB_TOKEN", "secret");
}

test("the comment is posted once and then updated, even past a page of people quoting it", async () => {
  const quote = { user: { type: "User" }, body: "<!-- karpenter-capi-rig preview -->" };
  const comments = Array.from({ length: 150 }, (_, id) => ({ id, ...quote }));
  await fakeGitHub(comments);

  await upsertComment("7", "first");
  await upsertComment("7", "second");

  expect(comments.filter(({ body }) => body !== quote.body)).toMatchObject([
    { id: 150, body: `${quote.body}\nsecond` },
  ]);
});

test("a refusal names the permission", async () => {
  await fakeGitHub([]);
  vi.stubEnv("GITHUB_TOKEN", "read-only");

  await expect(upsertComment("7", "text")).rejects.toThrow("pull-requests: write");
});
