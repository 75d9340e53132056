import { createContext, Script } from "node:vm";
import { badInput } from "./errors.ts";

const maxSeconds = 2;
const script = new Script("pattern.test(text)");
const sandbox = createContext({});
/** A run is judged again after every test, with the same patterns and texts. */
const answers = new Map<string, boolean>();
const runaways = new Set<string>();

/** Whether a regular expression of the user's matches. One that backtracks without end is bad input. */
export function matchesPattern(pattern: RegExp, text: string): boolean {
  const key = JSON.stringify([`${pattern}`, text]);
  if (!answers.has(key) && !runaways.has(`${pattern}`)) {
    Object.assign(sandbox, { pattern, text });
    try {
      answers.set(key, script.runInContext(sandbox, { timeout: maxSeconds * 1000 }) as boolean);
    } catch {
      runaways.add(`${pattern}`);
    }
  }
  const answer = answers.get(key);
  if (answer !== undefined) return answer;
  throw badInput(
    `The pattern ${pattern.source} did not finish within the limit of ${maxSeconds} s. Remove its nested repetition, such as (\\w+\\s?)+.`,
  );
}
