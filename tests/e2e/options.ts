/** How the scenarios run, from the stage or an editor: in turn, in one process that watches throughout. */
export const e2eOptions = {
  include: ["tests/e2e/*.e2e.ts"],
  isolate: false,
  fileParallelism: false,
  // The pool of stacks decides which specs run together.
  maxConcurrency: 100_000,
  // Every wait has a deadline of its own, which can say what it last saw.
  testTimeout: 0,
  hookTimeout: 0,
};
