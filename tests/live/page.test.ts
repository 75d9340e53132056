import { pathToFileURL } from "node:url";
import { execaSync } from "execa";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { renderHtml } from "../../engine/report/html.ts";
import { reportWith } from "../unit/support/reports.ts";
import { useHome } from "./support/home.ts";

const home = useHome();
const find = "command -v chromium || command -v google-chrome";
const executablePath = execaSync("sh", ["-c", find], { reject: false }).stdout;
if (!executablePath) process.stderr.write("The page's test is SKIPPED: there is no Chromium.\n");

const markup = '</pre><img src="x" onerror="document.title=1"></script>';
const subject = { name: "mine", karpenterVersion: "v1.5.0", selfTest: false, warnings: [] };
const samples = [
  [0, 0, 0, 0, 0],
  [2, 3, 3, 2, 1],
  [9, 0, 0, 0, 0],
];
const at = (second) => `2025-01-01T00:00:0${second}.000Z`;
const write = (second, actor, change) => ({
  at: at(second),
  actor,
  verb: "patch",
  object: "Machine/m",
  change,
});
const history = [
  write(1, "provider", "bound"),
  write(2, "cluster-api", markup),
  write(3, "provider", "bound again"),
];
const report = {
  ...reportWith({ subject }),
  tests: [
    {
      scenario: "core",
      name: "Drift passes",
      outcome: "passed",
      seconds: 9,
      samples,
      startedAt: at(0),
      evidence: "logs/tests/a #1",
    },
    { scenario: "core", name: `Drift ${markup}`, outcome: "failed", seconds: 1, reason: markup },
    { scenario: "core", name: "Chaos", outcome: "skipped", seconds: 0 },
  ],
  violations: [
    {
      invariant: "max-size",
      message: "3 of 2",
      scenario: "core",
      test: "Drift passes",
      at: at(3),
      history,
    },
  ],
  scale: { nodes: 1, outSeconds: 4, inSeconds: 5, perNode: [{ seconds: { registered: 3.5 } }] },
};

test.skipIf(!executablePath)("the page shows, filters and plots a report by itself", async () => {
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  const url = pathToFileURL(home.write("report.html", renderHtml(report))).href;
  await page.goto(url);
  const shown = () => page.locator("#tests tbody tr:visible td:first-child").allTextContents();

  expect(await page.locator("body > *").first().textContent()).toMatch(/^FAIL: mine/);
  expect(await shown()).toEqual(["failed", "passed", "skipped"]);
  await page.getByLabel("Filter").fill("drift");
  expect(await shown()).toEqual(["failed", "passed"]);
  await page.getByLabel("Outcome").selectOption("passed");
  expect(await shown()).toEqual(["passed"]);

  expect(await page.locator("#plot canvas").count()).toBe(1);
  expect(await page.locator("#plot .u-legend").textContent()).toMatch(
    /Pods.*Claims.*Machines.*Nodes/,
  );
  expect(await page.locator("#phases").textContent()).toContain("registered3.5");
  expect(await page.locator(".problem pre").last().textContent()).toContain(markup);

  const left = async (locator) => (await locator.boundingBox()).x;
  const writes = await page.locator(".lanes .write").all();
  const lanes = ["provider", "cluster-api", "provider"].map((name) =>
    page.getByRole("columnheader", { name }),
  );
  expect(await Promise.all(writes.map(left))).toEqual(await Promise.all(lanes.map(left)));
  const [mark, area] = await Promise.all(
    ["#plot .violation", "#plot .u-over"].map((each) => page.locator(each).boundingBox()),
  );
  expect((mark.x - area.x) / area.width).toBeCloseTo(3 / 10, 1);
  const link = await page.getByRole("link", { name: "Evidence" }).evaluate((a) => a.href);
  expect(link).toBe(`${pathToFileURL(home.path("logs/tests/a #1")).href}/`);
  expect(await page.locator("img").count()).toBe(0);
  expect({ requests, errors }).toEqual({ requests: [url], errors: [] });
});
