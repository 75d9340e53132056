import { existsSync } from "node:fs";
import { exitCodes } from "../../lib/errors.ts";
import { Daemons } from "../../lib/host/daemons.ts";
import { rigHome, StackFolder } from "../../lib/paths.ts";
import { readDescription } from "../../lib/stack/description.ts";
import { type Flags, stackName } from "../flags.ts";

export function status(flags: Flags): number {
  const name = stackName(flags.stack);
  const folder = StackFolder.of(name);
  if (!existsSync(folder.path)) {
    const others = StackFolder.allIn(rigHome()).map((other) => other.name);
    console.log(
      `Stack ${name} is not up.${others.length > 0 ? ` These are: ${others.join(", ")}.` : ""}`,
    );
    return exitCodes.ok;
  }
  const daemons = new Daemons(folder);
  const expected = existsSync(folder.description) ? readDescription(folder).components : [];
  const components = [...new Set([...expected, ...daemons.names()])];
  console.log(`Stack ${name}, in ${folder.path}`);
  let dead = 0;
  for (const component of components) {
    const record = daemons.running(component);
    if (!record) dead++;
    console.log(
      `  ${component.padEnd(31)}${record ? `running, process ${record.pid}` : "NOT RUNNING"}`,
    );
  }
  if (dead === 0) return exitCodes.ok;
  console.log("`rig logs <component>` may say why. `rig up` starts what is not running.");
  return exitCodes.rig;
}
