import { existsSync, readFileSync, truncateSync } from "node:fs";
import fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { expect as rigExpect } from "../../cli/commands/expect.ts";
import { patternOf, patternOfOutput } from "../../engine/judge/message-pattern.ts";
import { readExpectations } from "../../engine/record/expectation-file.ts";
import { refusal } from "./support/errors.ts";
import { awkwardText, check } from "./support/property.ts";
import { failed, judged, ran } from "./support/reports.ts";
import { useScratch } from "./support/scratch.ts";

const scratch = useScratch();
const breaking = (id, ...violations) => ran(id, { violations });
const leak = (machine) => ({
  invariant: "machine-leaked",
  message: `Machine ${machine} has no NodeClaim after the test.`,
});
const loss = { invariant: "machine-lost", message: "It is lost.", cause: "scaled-down-twice" };
const race = "races: a slow deletion removes one Machine, however often it is repeated";
let said;

beforeEach(() => {
  said = [];
  vi.spyOn(console, "log").mockImplementation((line) => said.push(line));
});

const saved = (tests, n = 0) => scratch.write(`${n}.json`, JSON.stringify(judged(tests)));

/** Updates a file from runs of these tests. */
function updated(before, ...runs) {
  const file = scratch.write("expected.yaml", before);
  rigExpect(...runs.map(saved), file);
  const bugs = readExpectations(file);
  return {
    bugs,
    text: readFileSync(file, "utf8"),
    verdictOn: (...tests) => judged(tests, { bugs }).verdict,
  };
}

describe("the file's text", () => {
  const head = "# Ours.\nformatVersion: 3\nbugs:\n";
  const stays =
    "-   name:   old   # Ask first.\n    reason: 'Mine.'\n    shownBy: [ 'core: Old' ]\n    message: wrong\n\n";
  const goes = "# Nearly mended.\n- name: mended\n  reason: x\n  shownBy:\n  - 'core: Mended'\n";
  const tail = "# The end.\n";

  test.each([
    ["", "\n"],
    ["\uFEFF", "\r\n"],
    ["", "\r"],
  ])("loses the lines of a fixed bug and no others, with %j and %j", (mark, end) => {
    const as = (...parts) => mark + parts.join("").replaceAll("\n", end);
    const tests = [failed("Old"), ran("Mended")];

    expect(updated(as(head, stays, goes, tail), tests).text).toBe(as(head, stays, tail));
    expect(updated(as(head, goes, stays, tail), tests).text).toBe(as(head, stays, tail));
    expect(said).toContain("Removed mended: it is fixed, as the tests that showed it pass.");
  });

  test("gains new bugs at the end of its list, even with no last line end", () => {
    const { text, bugs } = updated(head + stays.trimEnd(), [failed("New")]);

    expect(text.startsWith(head + stays.trimEnd())).toBe(true);
    expect(bugs).toMatchObject([{ name: "old" }, { shownBy: ["core: New"] }]);
  });

  test("keeps a reason whose anchor was in a bug that is removed", () => {
    const before =
      "bugs:\n  - { name: a, reason: &why Shared., shownBy: ['core: A'] }\n  - { name: b, reason: *why, shownBy: ['core: B'] }\n";

    expect(updated(before, [ran("A")]).bugs).toMatchObject([{ name: "b", reason: "Shared." }]);
  });

  test.each(["# Ours.\n", "# Ours.\nbugs: []\n", "# Ours.\nbugs:\n"])(
    "keeps the comment of %j",
    (before) => {
      expect(updated(before, [failed("New")])).toMatchObject({
        text: expect.stringContaining("# Ours."),
        bugs: { length: 1 },
      });
    },
  );

  test("of format 2 becomes format 3, with its words and comments", () => {
    const before =
      "# Ours.\nspecs:\n  # Old one.\n  - name: Old\n    reason: Mine. # Ask first.\n  - { name: Mended, reason: x }\n";

    const { bugs, text } = updated(before, [ran("Mended")]);

    expect(bugs).toMatchObject([{ shownBy: ["core: Old"] }]);
    for (const part of ["formatVersion: 3", "# Ours.", "# Old one.", "reason: Mine. # Ask first."])
      expect(text).toContain(part);
  });

  test("is refused if it is not UTF-8, and left as it is", async () => {
    const bytes = Buffer.from("specs:\n  - { name: A, reason: Größe }\n", "latin1");

    expect(await refusal(() => updated(bytes, []))).toContain("not UTF-8");
    expect(readFileSync(scratch.path("expected.yaml"))).toEqual(bytes);
  });
});

test.each(["typo", "typo.json", "typo/report.json"])(
  "a last path of %s is refused, and not created",
  async (name) => {
    expect(await refusal(() => rigExpect(saved([]), scratch.path(name)))).toContain(
      "There is no report",
    );
    expect(existsSync(scratch.path(name))).toBe(false);
  },
);

test.each([
  ["huge.json", "64 MiB"],
  ["huge.yaml", "1 MiB"],
])("%s is refused by its size", async (name, limit) => {
  truncateSync(scratch.write(name, ""), 400 * 2 ** 20);

  expect(await refusal(() => rigExpect(saved([]), scratch.path(name)))).toContain(limit);
});

test("a race is listed by its cause, and is removed once the test that forces it passes", () => {
  const first = updated("", [breaking("scale: out", loss)]);
  const unchecked = updated(first.text, [ran("scale: out")]);
  const fixed = updated(first.text, [ran(race)]);

  expect(first.bugs).toMatchObject([{ shownBy: [race], causes: [loss.cause] }]);
  expect(first.verdictOn(breaking("Drift", loss))).toBe("pass");
  expect(unchecked.text).toBe(first.text);
  expect(said).toContainEqual(expect.stringMatching(/^Not checked: scaled-down-twice/));
  expect(fixed.verdictOn(breaking("scale: out", loss))).toBe("fail");
});

test("with no cause, its entries cover the reports, and no other test, message or number", () => {
  const failure = failed("scale: out", { message: "Machine c02-a-x7k2p is being removed" });

  const { bugs, verdictOn } = updated(
    "",
    [failure, breaking("A", leak("a-1"), leak("a-2"))],
    [ran("scale: out"), ran("A")],
  );

  expect(bugs).toMatchObject([{ flakyIn: ["scale: out"] }, { flakyIn: ["core: A"], max: 2 }]);
  expect(verdictOn(failure, breaking("A", leak("b-9")))).toBe("pass");
  expect(verdictOn(breaking("A", ...["a-1", "a-2", "a-3"].map(leak)))).toBe("fail");
  expect(verdictOn(breaking("B", leak("a-1")))).toBe("fail");
  expect(verdictOn(failed("scale: out", { message: "Timed out" }))).toBe("fail");
});

test("a command's entry covers that failure alone", () => {
  const ending = (status, ...lines) =>
    failed("exec: go test", {
      message: [`The command ended with status ${status}.`, ...lines, "FAIL"].join("\n"),
    });

  const { verdictOn } = updated("", [ending(1, "--- FAIL: TestOne (0.31s)")]);

  expect(verdictOn(ending(1, "--- FAIL: TestOne (12.02s)"))).toBe("pass");
  expect(verdictOn(ending(2, "--- FAIL: TestOne (0.31s)"))).toBe("fail");
  expect(verdictOn(ending(1, "--- FAIL: TestTwo (0.31s)"))).toBe("fail");
  expect(verdictOn(ending(1, "--- FAIL: TestOne (0.31s)", "--- FAIL: TestTwo (0.31s)"))).toBe(
    "fail",
  );
});

test("an entry that goes by a symptom gives way to one that names the cause", () => {
  const before =
    "invariants:\n  - { name: machine-lost, tests: [scale], max: 9, expect: flaky, reason: Mine. }\n";

  const { bugs, verdictOn } = updated(before, [breaking("scale: out", loss)]);

  expect(bugs).toMatchObject([{ reason: "Mine.", causes: [loss.cause] }]);
  expect(verdictOn(breaking("scale: out", { ...loss, cause: "scaled-down-unmarked" }))).toBe(
    "fail",
  );
});

test("an entry that excuses an invariant everywhere is narrowed, or removed if it is fixed", () => {
  const before =
    "invariants:\n  - { name: counts-agree, reason: Mine. }\n  - { name: max-size, reason: x }\n";

  expect(updated(before, [breaking("A", leak("a-1"))]).bugs).toMatchObject([
    { invariants: ["machine-leaked"], shownBy: ["core: A"], max: 1, reason: "Mine." },
  ]);
});

test("a bug loses the tests in which it is fixed, and keeps those that did not run", () => {
  const before = "bugs:\n  - { name: a, shownBy: ['core: A', 'core: B'], reason: x }\n";

  expect(updated(before, [ran("A")]).bugs).toMatchObject([{ shownBy: ["core: B"] }]);
});

test("it writes no entry for a provider that exits, or for what is in doubt", () => {
  const tests = [
    failed("A", { kind: "exit" }),
    failed("B", { kind: "timeout", awaiting: "a kubelet" }),
  ];

  expect(updated("", tests).bugs).toEqual([]);
});

test.each([patternOf, patternOfOutput])("a message matches its own pattern, by %o", (pattern) => {
  check(
    fc.property(fc.array(awkwardText, { maxLength: 12 }), (parts) => {
      expect(parts.join(" ")).toMatch(new RegExp(pattern(parts.join(" ")), "s"));
    }),
  );
});
