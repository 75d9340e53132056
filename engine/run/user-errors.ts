// Whose fault it is that a user's test threw. The error's kind and origin decide, never its text.
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { badInput, CheckFailed, RigError } from "../../lib/errors.ts";
import { projectRoot } from "../../lib/paths.ts";
import { InvalidObject } from "../cluster/client.ts";

type Thrown = Error & { code?: unknown; status?: unknown; exitCode?: unknown };

const shortages = ["ENOSPC", "EDQUOT", "EMFILE", "ENFILE", "ENOMEM"];
const lostConnections = [
  ...["ECONNREFUSED", "ECONNRESET", "ECONNABORTED", "ETIMEDOUT", "EHOSTUNREACH", "ENETUNREACH"],
  ...["ERR_STREAM_PREMATURE_CLOSE", "UND_ERR_SOCKET", "UND_ERR_CONNECT_TIMEOUT"],
];
const slips = [TypeError, ReferenceError, SyntaxError, RangeError, URIError, EvalError];
/** A shell's statuses for a command that it cannot find or run. */
const notRunnable: unknown[] = [126, 127];
/** These throw a plain Error when they are misused. */
const libraries = /\/node_modules\/(@?vitest|chai|@kubernetes|(js-)?yaml)\//;
const rigsFolders = ["engine", "lib"].map((folder) => join(projectRoot, folder, sep));

/** The error for the runner: a CheckFailed, bad input, or what the rig itself threw. */
export function classifyThrown(thrown: unknown, file: string): unknown {
  if (typeof thrown === "string") return new CheckFailed(`${thrown}\nIn ${file}.`);
  if (!(thrown instanceof Error))
    return mistake(`It threw ${inspect(thrown)}. Throw an Error.\nIn ${file}.`);
  if (thrown instanceof AggregateError && thrown.errors.length > 0 && !("code" in thrown))
    return classifyThrown(thrown.errors[0], file);

  const error: Thrown = thrown;
  const frames = framesOf(error);
  const own = frames.find(({ path }) => path === file) ?? frames.find(({ path }) => isUsers(path));
  const message = `${error.message}\n${own ? `At ${own.path}:${own.line}` : `In ${file}`}.`;
  if (error instanceof InvalidObject) return mistake(message);
  if (error instanceof RigError) return own ? Object.assign(error, { message }) : error;

  const causes = causesOf(error);
  const shortage = causes.find(({ code }) => shortages.includes(code as string));
  if (shortage) return new RigError(message, "host");
  if (causes.some(isUnanswered)) return new RigError(`A server did not answer: ${message}`);

  if (error.name === "AssertionError" || ("actual" in error && "expected" in error))
    return new CheckFailed(message);
  const origin = frames[0]?.path ?? "";
  if (isMisuse(error) || libraries.test(origin)) return mistake(`${error.name}: ${message}`);
  // Such as the signal with which a fault skips its test.
  return isRigs(origin) ? error : new CheckFailed(message);
}

function mistake(what: string): RigError {
  return badInput(`The scenario has a mistake. ${what}`);
}

/** The status with which an API server refused a request. */
function httpStatusOf(error: Thrown): number | undefined {
  return "headers" in error && typeof error.code === "number" ? error.code : undefined;
}

function isUnanswered(error: Thrown): boolean {
  const status = httpStatusOf(error) ?? 0;
  // A command that outlasts its `timeout` has the same code as a connection that does.
  const isLost = lostConnections.includes(error.code as string) && !("spawnargs" in error);
  const isBrokenOff = error.name === "FetchError" && error.code === "EPIPE";
  return isLost || isBrokenOff || status >= 500 || status === 429;
}

function isMisuse(error: Thrown): boolean {
  const { code, status, exitCode } = error;
  // A command that ran and failed is a check, as with `rig exec`.
  if ("stderr" in error || "cmd" in error)
    return (
      [code, status, exitCode].some((each) => notRunnable.includes(each)) ||
      ["ENOENT", "EACCES", "ENOBUFS"].includes(code as string)
    );
  return (
    slips.some((kind) => error instanceof kind) ||
    "syscall" in error ||
    "errno" in error ||
    (typeof code === "string" && /^ERR_|MODULE_NOT_FOUND/.test(code)) ||
    httpStatusOf(error) !== undefined
  );
}

function causesOf(error: Error): Thrown[] {
  const chain = new Set([error]);
  for (const { cause } of chain) if (cause instanceof Error) chain.add(cause);
  return [...chain];
}

/** Innermost first, without Node's own. */
function framesOf({ stack, message }: Error): { path: string; line: string }[] {
  // A message may quote another process's stack.
  const trace = String(stack).replace(message, "");
  return [...trace.matchAll(/^ +at (?:.*? \(|async )?((?:file:\/\/)?\/.*?):(\d+):\d+\)?$/gm)].map(
    ([, place = "", line = ""]) => ({
      path: place.startsWith("file:") ? fileURLToPath(place) : place,
      line,
    }),
  );
}

function isRigs(path: string): boolean {
  return rigsFolders.some((folder) => path.startsWith(folder));
}

function isUsers(path: string): boolean {
  return !isRigs(path) && !path.includes("/node_modules/");
}
