import { shellQuote } from "../../lib/host/exec.ts";
import { type Flags, stackName } from "../flags.ts";
import { openStack, resolveStack } from "../prepare.ts";

export async function env(flags: Flags): Promise<void> {
  const stack = await openStack(await resolveStack(stackName(flags.stack), flags));
  const variables = {
    ...stack.env,
    RIG_STACK: stack.name,
    KUBECONFIG: stack.folder.kubeconfig("workload"),
    MANAGEMENT_KUBECONFIG: stack.folder.kubeconfig("management"),
  };
  // Pulumi prefers a passphrase to a passphrase file.
  console.log("unset PULUMI_CONFIG_PASSPHRASE");
  for (const [name, value] of Object.entries(variables))
    console.log(`export ${name}=${shellQuote(value)}`);
}
