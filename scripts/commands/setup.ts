import { rigCache } from "../../lib/paths.ts";
import { programNames } from "../../lib/toolchain/programs.ts";
import { clusterApiConfig, coreCrds } from "../../lib/toolchain/upstream.ts";
import { cliOnPath } from "../pulumi/install.ts";
import { buildMissing } from "../build.ts";

export async function setup(): Promise<void> {
  const spared = (await cliOnPath()) ? ["pulumi", "pulumi-language-nodejs"] : [];
  await buildMissing(
    programNames.filter((name) => !spared.includes(name)),
    {},
  );
  await Promise.all([clusterApiConfig(), coreCrds()]);
  console.log(`Every program is built, in ${rigCache()}.`);
}
