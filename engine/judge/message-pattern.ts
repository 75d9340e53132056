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

function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
