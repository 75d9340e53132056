import { badInput } from "../../lib/errors.ts";
import { selfTest } from "../../lib/settings/index.ts";

const notFlags = ["args", "artifact", "bundle"];

/** The flags of `rig run` for the action's inputs, most of which are named after one. */
export function flagsOf(inputs: Record<string, string>): string[] {
  const provider = inputs.provider?.trim() ?? "";
  // GitHub does not enforce `required`, and a misspelt expression is empty.
  if (provider === "") {
    throw badInput(
      "The provider input is empty. Name your checkout, such as `provider: .`, a binary or an image.",
    );
  }
  const named = Object.entries({ ...inputs, provider: provider === selfTest ? "" : provider })
    .filter(([name, value]) => !notFlags.includes(name) && value.trim() !== "")
    .map(([name, value]) => `--${name}=${value.trim()}`);
  const more = (inputs.args ?? "")
    .split("\n")
    .map((line) => line.trim().replace(/^(--[\w-]+)\s+/, "$1="))
    .filter(Boolean);
  const wrong = more.find(
    (arg) => !arg.startsWith("--") || /^--(provider|stack|out)(=|$)/.test(arg),
  );
  if (wrong) {
    throw badInput(
      `args has "${wrong}". Write one flag to a line, and leave --provider, --stack and --out to the action.`,
    );
  }
  return [...named, ...more];
}
