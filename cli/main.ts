import { Command, Option } from "commander";
import { exitCodes } from "../lib/errors.ts";
import { scenarios } from "../lib/settings/index.ts";
import {
  type Flags,
  withRunFlags,
  withStackFlag,
  withStackSettingFlags,
  withTestFlags,
  withVersionFlags,
} from "./flags.ts";
import { runCommand } from "./run-command.ts";

const program = new Command("rig")
  .description("Builds a disposable Cluster API world and tests a Karpenter provider in it.")
  .exitOverride();

function command(usage: string, description: string): Command {
  return program.command(usage).description(description);
}

function withUntil(each: Command): Command {
  return withStackSettingFlags(each).option(
    "--until <step>",
    "platform, karpenter or tests (default: tests)",
  );
}

function verbose(): Option {
  return new Option("--verbose", "show Pulumi's own lines");
}

// Each command loads when it is called, so that the quick ones stay quick.
let exitCode: number = exitCodes.ok;

withStackSettingFlags(command("run", "a fresh stack: up, test, report, destroy"))
  .option("--keep", "do not destroy the stack")
  .addOption(verbose())
  .action(async (flags: Flags) => {
    exitCode = await (await import("./commands/run.ts")).run(flags);
  });
withUntil(command("up", "create or update a stack"))
  .addOption(verbose())
  .action(async (flags: Flags) => {
    exitCode = await (await import("./commands/up.ts")).up(flags);
  });
command("diff <before> <after>", "compare two saved previews, as Markdown").action(
  async (before: string, after: string) => (await import("./commands/diff.ts")).diff(before, after),
);
withUntil(command("preview", "show what `up` would do"))
  .option("--save <file>", "keep the preview for `rig diff`")
  .action(async (flags: Flags) => (await import("./commands/preview.ts")).preview(flags));
withStackFlag(command("destroy", "stop a stack and remove its folder"))
  .option("--remove", "forget its configuration too")
  .addOption(verbose())
  .action(async (flags: Flags) => (await import("./commands/destroy.ts")).destroy(flags));
withTestFlags(
  command(
    "test [scenarios...]",
    `test a running stack with files of yours, or ${scenarios.join(", ")}`,
  ),
)
  .option("--kubeconfig <file>", "test this cluster of your own, and no stack")
  .option("--management-kubeconfig <file>", "its management cluster, for the invariants")
  .action(async (names: string[], flags: Flags) => {
    exitCode = await (await import("./commands/test.ts")).test(names, flags);
  });
withRunFlags(
  command("exec <command...>", "run a command, after --, as one test of a running stack"),
).action(async (words: [string, ...string[]], flags: Flags) => {
  exitCode = await (await import("./commands/test.ts")).exec(words, flags);
});
withStackSettingFlags(
  command("list [scenarios...]", "print the selected tests, and start no stack"),
).action(async (names: string[], flags: Flags) =>
  (await import("./commands/list.ts")).list(names, flags),
);
command("merge <reports...>", "join the reports of a run's shards")
  .option("--out <dir>", "where the result goes (default: out/merged)")
  .option("--baseline <report>", "an earlier report to compare with")
  .action(async (paths: string[], flags: { out?: string; baseline?: string }) => {
    exitCode = (await import("./commands/merge.ts")).merge(paths, flags);
  });
command("judge <reports...>", "judge saved runs again, with no cluster")
  .option("--expect <file>", "the provider's known bugs (default: those that each run had)")
  .option("--out <dir>", "where to write the new reports (default: nowhere)")
  .action(async (paths: string[], flags: { expect?: string; out?: string }) => {
    exitCode = (await import("./commands/judge.ts")).judge(paths, flags);
  });
command(
  "expect <reports...>",
  "print the reports' failures as expectations, or update the file that follows them",
).action(async (paths: string[]) => (await import("./commands/expect.ts")).expect(...paths));
withUntil(command("env", "print shell exports for plain pulumi and kubectl")).action(
  async (flags: Flags) => (await import("./commands/env.ts")).env(flags),
);
withStackFlag(command("status", "show what runs")).action(async (flags: Flags) => {
  exitCode = (await import("./commands/status.ts")).status(flags);
});
withStackFlag(
  command(
    "restart [component]",
    "restart one daemon; by default the provider, with its new binary",
  ),
).action(async (component: string | undefined, flags: Flags) =>
  (await import("./commands/restart.ts")).restart(component, flags),
);
withStackFlag(command("logs [component]", "print a component's log, or list the logs")).action(
  async (component: string | undefined, flags: Flags) =>
    (await import("./commands/logs.ts")).logs(component, flags),
);
withUntil(command("doctor", "check this machine, and change nothing")).action(
  async (flags: Flags) => {
    exitCode = await (await import("./commands/doctor.ts")).doctor(flags);
  },
);
command("gc", "remove what dead stacks and killed runs left")
  .option("--dry-run", "only list it")
  .action(async (flags: { dryRun?: boolean }) => (await import("./commands/gc.ts")).gc(flags));
withVersionFlags(
  command("setup [programs...]", "build programs into the cache, and print their paths"),
).action(async (names: string[], flags: Flags) =>
  (await import("./commands/setup.ts")).setup(names, flags),
);
command("bundle <file>", "pack the built programs, for a set-up with RIG_BUNDLE").action(
  async (file: string) => (await import("./commands/bundle.ts")).bundle(file),
);
program
  .command("stage <folder> <out>", { hidden: true })
  .description("the last step of `pulumi up`")
  .action(async (folder: string, out: string) => {
    exitCode = await (await import("./commands/test.ts")).stage(folder, out);
  });

await runCommand(async () => {
  await program.parseAsync();
  return exitCode;
});
