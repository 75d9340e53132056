// Runs the program against Pulumi's mocks, and prints what it declares. Settings come as JSON.
import * as pulumi from "@pulumi/pulumi";
import { projectName } from "../../../lib/paths.ts";
import { configPrefix } from "../../../lib/settings/index.ts";

const resources = [];
const mocks = {
  newResource({ type, name, inputs }) {
    resources.push({ type, name, inputs });
    // As in a preview of an empty stack, nothing is known of a resource that is yet to be made.
    return { id: undefined, state: {} };
  },
  call: ({ inputs }) => inputs,
};
await pulumi.runtime.setMocks(mocks, projectName, "graph", true);
const settings = Object.entries(JSON.parse(process.argv[2]));
pulumi.runtime.setAllConfig(Object.fromEntries(settings.map(([k, v]) => [configPrefix + k, v])));
await (await import("../../../stacks/index.ts")).default();
process.once("beforeExit", () => console.log(JSON.stringify(resources)));
