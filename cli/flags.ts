import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { badInput } from "../lib/errors.ts";
import { sha256 } from "../lib/hash.ts";
import { defaultStack } from "../lib/paths.ts";
import { type RawSettings, settingNames, withAbsolutePaths } from "../lib/settings/index.ts";
import { commaList } from "../lib/settings/lists.ts";
import { minorOf, modules, type Project, supportedReleases } from "../lib/toolchain/versions.ts";

/** A command's options by their camel-case names. Most are settings. */
export interface Flags extends RawSettings {
  stack?: string;
  verbose?: boolean;
}

/** A flag that falls back on one of upstream's variables. An empty one counts as unset. */
function orVariable(variable: string, flags: string, description: string): Option {
  return new Option(flags, description).default(process.env[variable] || undefined, `$${variable}`);
}

export function withStackFlag(command: Command): Command {
  return command.option("--stack <name>", `the stack (default: $RIG_STACK, or ${defaultStack})`);
}

/** The flags that apply to any test. */
export function withRunFlags(command: Command): Command {
  return withStackFlag(command)
    .option("--repeat <n>", "run each test this many times")
    .option("--fail-fast [bool]", "stop at the first new failure")
    .option("--timeout <minutes>", "stop the tests and report after this long")
    .option("--expect <file>", "the provider's known bugs")
    .option("--run-known-failures [bool]", "false skips the tests that show them (default: true)")
    .option(
      "--leak-timeout <seconds>",
      "a provider's time to collect a leaked Machine (default: 180)",
    )
    .option("--blame [bool]", "rerun each failure, in turn with the reference provider")
    .option("--against <provider>", "run the tests on this provider too, and compare")
    .option("--baseline <report>", "an earlier report to compare with")
    .option("--out <dir>", "where reports go (default: out/<stack>)");
}

export function withTestFlags(command: Command): Command {
  return withRunFlags(command)
    .option(
      "--upgrade-from <provider>",
      "the earlier provider that the scenario upgrade starts with",
    )
    .option("--nodes <n>", "how many nodes the scale test asks for (default: 10)")
    .option("--specs <set>", "quick or all (default: quick)")
    .option(
      "--focus <regexp>",
      "run the specs that match, out of all, and likewise a scenario's tests",
    )
    .option("--skip <regexp>", "leave out the specs that match")
    .addOption(orVariable("TEST_SUITE", "--suite <name>", "a folder of core's test/suites"))
    .option("--core-version <release>", "the suite's release (default: the provider's)")
    .addOption(
      orVariable("KARPENTER_CORE_DIR", "--core-dir <path>", "a checkout to take the suite from"),
    )
    .option("--default-nodeclass <file>", "the NodeClass that the tests start from")
    .option("--default-nodepool <file>", "the NodePool that the tests start from")
    .option("--parallel <n>", "stacks to spread the tests over (default: what fits)")
    .option("--shard <i/n>", "run this machine's share of the specs")
    .option("--seed <n>", "the random seed of the suite and of the soak")
    .option("--soak-minutes <n>", "how long the soak searches (default: 10)")
    .option(
      "--shrink-minutes <n>",
      "how long it shrinks its findings (default: twice that, and at least 5)",
    )
    .option("--spec-timeout <minutes>", "one spec's deadline (default: from its usual time)");
}

export function withVersionFlags(command: Command): Command {
  const choices = (project: Project): string =>
    `${supportedReleases[project].map(minorOf).join(", ")}, or a patch of one (default: ${modules[project].version})`;
  return command
    .option("--kubernetes-version <release>", choices("kubernetes"))
    .option("--cluster-api-version <release>", choices("clusterApi"));
}

export function withStackSettingFlags(command: Command): Command {
  const append = (value: string, earlier: string[] = []): string[] =>
    value === "" ? [] : [...earlier, value];
  return withVersionFlags(withTestFlags(command))
    .option("--serve-v1beta1 [bool]", "false stops serving Cluster API's v1beta1, as v1.16 will")
    .option(
      "--tests <a,b>",
      "scenarios, or files and folders of yours (default: contract,races,scale,core)",
    )
    .option("--runtime <name>", "process or kind (default: process)")
    .option(
      "--provider <source>",
      "a provider's checkout, binary or image, or external (default: the reference provider)",
    )
    .option("--crds <path>", "the provider's CRDs")
    .option("--rbac <path>", "the provider's service account, roles and bindings")
    .option("--management-rbac <path>", "the same for the management cluster")
    .option("--chart <path>", "the provider's Helm chart, in place of --rbac")
    .option("--values <file>", "values for that chart")
    .option("--provider-arg <arg>", "one more argument for the provider; repeatable", append)
    .option(
      "--provider-env <NAME=VALUE>",
      "a variable for the provider, or NAME to pass on yours; repeatable",
      append,
    )
    .option(
      "--management-access <way>",
      "kubeconfig, or a URL and a token as flags or env (default: kubeconfig)",
    )
    .option("--feature-gates <A=true,B=false>", "the provider's feature gates")
    .option(
      "--await-node-labels [bool]",
      "hold each kubelet until the provider passes on its labels",
    )
    .option("--shapes <file|json>", "the kinds of machine, or your MachineDeployments")
    .option("--price-annotation <key>", "the annotation from which the provider must take prices")
    .option(
      "--provider-id-format <form>",
      "such as aws:///zone-a/{name} (default: kubemark://{name})",
    )
    .option("--overlays <file|json>", "NodeOverlays")
    .option("--programs <json>", "binaries to use in place of the rig's, as a JSON map")
    .option("--images <json>", "images to use in place of the rig's, as a JSON map")
    .option("--cluster-class [bool]", "make the catalogue from a ClusterClass")
    .option("--single-cluster [bool]", "run Cluster API in the workload cluster")
    .option("--kubemark <source>", "a checkout or an image of upstream's Kubemark controller")
    .option("--kubemark-manifest <source>", "the path or URL of that image's release manifest")
    .option("--node-image <image>", "kind's node image")
    .option("--registry-mirror <host>", "pull public images from here")
    .option("--hollow-cluster <kubeconfig>", "run the hollow pods in this cluster")
    .option("--workload-address <ip>", "where that cluster reaches this machine");
}

/** The settings among the flags, with paths made absolute, since Pulumi runs in another folder. */
export function settingsOf({ providerArg, ...flags }: Flags): RawSettings {
  const given = Object.entries({ ...flags, providerArgs: providerArg }).filter(
    ([name, value]) => settingNames.includes(name) && value !== undefined,
  );
  return withAbsolutePaths(Object.fromEntries(given), process.cwd());
}

/** Stored settings with the flags laid over them. An empty flag restores the default. */
export function overlay(stored: RawSettings, flags: Flags): RawSettings {
  return Object.fromEntries(
    Object.entries({ ...stored, ...settingsOf(flags) }).filter(([, value]) => value !== ""),
  );
}

/** A command's arguments as the setting `tests`. Each is a path, or names with commas between them. */
export function scenariosIn(args: string[]): string[] {
  return args.flatMap((arg) => (existsSync(arg) ? arg : commaList(arg)));
}

/** A name that Pulumi and the file system accept. Any other, such as a branch's, maps to one. */
export function stackName(given: string = process.env.RIG_STACK || defaultStack): string {
  if (given.trim() === "") throw badInput("--stack is empty. Give a name, or leave the flag out.");
  if (/^\w[\w.-]{0,63}$/.test(given)) return given;
  const readable =
    given
      .match(/[A-Za-z0-9]+/g)
      ?.join("-")
      .slice(0, 48) ?? "stack";
  return `${readable}-${sha256(given).slice(0, 8)}`;
}
