import type { Culprit } from "../../lib/errors.ts";

export const soakScenario = "soak";

/** What a soak's search ran. Of its cases, a record keeps only the first of each kind of failure. */
export interface SoakResult {
  cases: number;
  passed: number;
  /** In how many cases each kind of failure came. */
  failures: Record<string, number>;
  /** In how many cases each kind of step took effect, and each pair, such as "rollOut + scalePods", met. */
  steps: Record<string, number>;
  pairs: Record<string, number>;
}

/** One of the cases that failed in one way, cut down and saved. */
export interface Shrunk {
  /** The kind of failure that its replays had to show. */
  failure: string;
  /** In the report's folder. */
  file: string;
  text: string;
  steps: number;
  originalSteps: number;
  /** How many replays of the file showed that failure, and how many there were. */
  reproduced: number;
  replays: number;
  /** For how long its cuts were being replayed. It leaves out the wait for its turn. */
  seconds: number;
  /** Every cut was tried. */
  isComplete: boolean;
}

/** What the judge makes of one thing that went wrong in a case. */
export interface Sighting {
  /** Its cause, or else as much as tells it from other failures. */
  kind: string;
  fault: Culprit;
  isExcused: boolean;
}
