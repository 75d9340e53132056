// `rig github STEP`: the logic of action.yml and the workflows.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import { destroy } from "../../cli/commands/destroy.ts";
import { interruption } from "../../cli/interruption.ts";
import { StackState } from "../../cli/pulumi/backend.ts";
import { runCommand } from "../../cli/run-command.ts";
import { hasReport, readReport } from "../../engine/record/read-report.ts";
import { badInput, exitCodes, messageOf } from "../../lib/errors.ts";
import { replaceUserFile } from "../../lib/host/files.ts";
import { rigScript } from "../../lib/paths.ts";
import { readUserFile } from "../../lib/settings/user-files.ts";
import { waitFor } from "../../lib/wait.ts";
import { pruneAndName, restoreKeys } from "./cache.ts";
import { upsertComment } from "./comment.ts";
import { flagsOf } from "./inputs.ts";
import { previewAgainst } from "./preview.ts";
import { addSummary, asPlainText, setOutputs, variable } from "./runner.ts";

type Step = (...args: string[]) => Promise<number | void> | void;

const maxSummaryMiB = 64;
const maxCommentMiB = 1;

function flags(): string[] {
  return flagsOf(JSON.parse(variable("INPUTS")) as Record<string, string>);
}

const steps: Record<string, Step> = {
  /** Checks the inputs before minutes go on set-up, and names the stack. */
  begin() {
    flags();
    const attempt = `${variable("GITHUB_RUN_ID")}-${variable("GITHUB_RUN_ATTEMPT")}`;
    // The jobs of one attempt may share a machine.
    const stack = `rig-${attempt}-${randomBytes(3).toString("hex")}`;
    setOutputs({ stack, out: join(variable("RUNNER_TEMP"), stack) });
  },

  "restore-keys": () => setOutputs({ keys: restoreKeys().join("\n") }),
  "save-key": () => setOutputs({ key: pruneAndName() }),

  async run() {
    const where = [`--stack=${variable("STACK")}`, `--out=${variable("OUT")}`];
    const { exitCode } = await asPlainText(() =>
      execa(process.execPath, [rigScript, "run", ...flags(), ...where], {
        stdio: "inherit",
        cancelSignal: interruption,
        forceKillAfterDelay: false,
        reject: false,
      }),
    );
    return exitCode ?? exitCodes.rig;
  },

  async summarise() {
    const out = variable("OUT");
    setOutputs({ verdict: hasReport(out) ? readReport(out).verdict : "error" });
    await addSummary(
      hasReport(out)
        ? readUserFile(join(out, "summary.md"), maxSummaryMiB)
        : "# ERROR: the rig ended before it had a report\n\nThe job's log says why.\n",
    );
  },

  /** After a cancellation, Pulumi may still be winding down. */
  async destroy() {
    const stack = variable("STACK");
    const isFree = (): Promise<true | string> =>
      new StackState(stack).claim().then(() => true, messageOf);
    await waitFor(`stack ${stack} to be free`, isFree, { seconds: 120 });
    await destroy({ stack, remove: true });
  },

  async preview(base = "", file = "") {
    const markdown = await previewAgainst(base);
    replaceUserFile(file, markdown);
    await addSummary(markdown);
  },

  comment: (file = "") =>
    upsertComment(variable("PULL_REQUEST"), readUserFile(file, maxCommentMiB)),
};

await runCommand(async () => {
  const [name = "", ...args] = process.argv.slice(3);
  const step = steps[name];
  if (!step) throw badInput(`There is no step "${name}". Use ${Object.keys(steps).join(", ")}.`);
  return step(...args);
});
