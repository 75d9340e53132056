import { exitCodes, explained, messageOf } from "../lib/errors.ts";
import { shardOf } from "../lib/settings/index.ts";
import { secondsSince } from "../lib/wait.ts";
import { interruption } from "./interruption.ts";
import type { Plan } from "./prepare.ts";
import { OperationError } from "./pulumi/events.ts";
import type { Stack } from "./pulumi/stack.ts";
import { newReport, type Report } from "./report/report.ts";

// The provider's own process, CRDs and RBAC, as they appear in a URN.
const providersResource = /rig:index:Karpenter(Crds)?\$(rig:index:Daemon|kubernetes:)/;

/** Runs `pulumi up`. There is a report if the tests ran or the update failed. */
export async function update(
  stack: Stack,
  { subject, out, settings }: Plan,
): Promise<Report | undefined> {
  const start = Date.now();
  let failure: unknown;
  await stack.up(interruption).catch((error: unknown) => {
    if ((error as { exitCode?: number }).exitCode === exitCodes.badInput) throw error;
    failure = error;
  });
  let report = out.read(start);
  if (failure && (!report || report.verdict === "pass")) {
    const isProviders = failure instanceof OperationError && providersResource.test(failure.urn);
    report ??= { ...newReport(stack.name, subject, "error"), shard: shardOf(settings) };
    report.verdict = isProviders ? "fail" : "error";
    report.error = messageOf(explained(failure));
    out.check();
    out.copyLogs(stack.folder);
  }
  if (!report) return undefined;
  report.timings.upSeconds = secondsSince(start, Date.parse(report.startedAt));
  out.write(report);
  return report;
}
