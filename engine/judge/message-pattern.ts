import { maxPatternLength } from "../record/bugs.ts";

const longest = 120;
// A word that differs from run to run: it has a digit, or ends as Kubernetes' generated names do.
const varying = /\d|-[b-df-hj-np-tv-z]{5}\W*$/;

/** A regular expression for this message, and for the same fault with other names and numbers. */
export function patternOf(message: string): string {
  const [gist = ""] = message.split(/\n| Last seen: /);
  const words =
    gist.length > longest ? gist.slice(0, longest).split(" ").slice(0, -1) : gist.split(" ");
  const start = words
    .map((word) => (varying.test(word) && !/\s|\(\*/.test(word) ? "\\S+" : escape(word)))
    .join(" ")
    .replace(/\\S\+( and \\S\+)+/g, ".+");
  // Ginkgo's own words say little, so the place in the suite goes with them.
  const place = message.match(/\w+_test\.go:\d+/g)?.at(-1);
  return `^${start}${place && !gist.includes(place) ? `.*${escape(place)}` : ""}`;
}

/** For a command's failure, which only its whole output tells from another. Its status must be the same too. */
export function patternOfOutput(message: string): string {
  const [ending = "", ...output] = message.split("\n");
  const parts = output
    .map((line) => `\n${line}`)
    .join("")
    .split(/(\s+)/)
    .map((part) => {
      if (!part.trim()) return part.includes("\n") ? "\\s+" : escape(part);
      // Times, addresses and generated names. A digit within a name, as in TestIPv6, stays.
      return /^\W*\d|[:=/]\d|-[b-df-hj-np-tv-z\d]{5}\W*$/.test(part) ? "\\S+" : escape(part);
    });
  let pattern = `^${escape(ending)}`;
  for (const part of [...parts, "$"]) {
    if (pattern.length + part.length > maxPatternLength) break;
    pattern += part;
  }
  return pattern;
}

function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
