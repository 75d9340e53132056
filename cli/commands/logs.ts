import { createReadStream, existsSync, readdirSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { closest } from "fastest-levenshtein";
import { badInput } from "../../lib/errors.ts";
import { StackFolder } from "../../lib/paths.ts";
import { type Flags, stackName } from "../flags.ts";

export async function logs(component: string | undefined, flags: Flags): Promise<void> {
  const name = stackName(flags.stack);
  const folder = StackFolder.of(name);
  if (!existsSync(folder.logs))
    throw badInput(`Stack ${name} is not up. Run \`rig up\`, or name one with --stack.`);
  const known = readdirSync(folder.logs, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".log"))
    .map((file) => file.slice(0, -".log".length));
  if (component === undefined) {
    console.log(known.join("\n"));
    return;
  }
  if (!known.includes(component)) {
    throw badInput(
      `There is no log for "${component}". Did you mean ${closest(component, known)}? \`rig logs\` lists them.`,
    );
  }
  await pipeline(createReadStream(folder.log(component)), process.stdout, { end: false });
}
