import fc from "fast-check";

/** Checks a property on the same inputs in every run. */
export function check(property) {
  return fc.assert(property, { seed: 20_240_601, numRuns: 200 });
}

/** Any text, rich in the characters that mean something to YAML, XML, Markdown or a path. */
export const awkwardText = fc.string({
  unit: fc.oneof(
    fc.constantFrom(..."\\`*_[]<>|&~$@#:\"'/.- \n\r\t", "```", "]]>", "\u001b[31m", "\u0000"),
    fc.string({ unit: "grapheme-ascii", minLength: 1, maxLength: 3 }),
    fc.string({ unit: "grapheme", minLength: 1, maxLength: 1 }),
  ),
  maxLength: 30,
});
