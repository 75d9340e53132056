import { execa, type Options } from "execa";
import { RigError } from "../errors.ts";

export type RunOptions = Pick<Options, "cwd" | "env" | "extendEnv" | "cancelSignal" | "input">;

/** Runs a program to its end and returns its output. A failure shows the command and its words. */
export async function run(file: string, args: string[], options: RunOptions = {}): Promise<string> {
  const stdin = options.input === undefined ? "ignore" : "pipe";
  const result = await execa(file, args, { ...options, stdin, reject: false });
  if (!result.failed) return result.stdout;
  if (result.code === "ENOENT") {
    throw new RigError(`\`${file}\` was not found. Install it, or add it to PATH.`);
  }
  throw new RigError(result.message ?? `${result.escapedCommand} failed`);
}

export function shellQuote(text: string): string {
  if (/^[\w./:,=@+-]+$/.test(text)) return text;
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
