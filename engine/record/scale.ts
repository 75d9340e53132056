import type { Usage } from "../../lib/host/usage.ts";

/** The steps in a node's life, in their usual order. */
export const phases = [
  "claimed",
  "machineCreated",
  "launched",
  "kubeletStarted",
  "registered",
  "initialized",
  "podRunning",
  "deleting",
  "gone",
] as const;
export type Phase = (typeof phases)[number];

export interface ScaleResult {
  nodes: number;
  outSeconds: number;
  /** From full to half. Absent if the test failed before that, and in older reports. */
  halfSeconds?: number;
  /** From half to zero. Absent if the test failed before that. */
  inSeconds?: number;
  /** During the scale-out. */
  usage?: Usage;
  /** When each step was seen, in seconds from the first pod. */
  perNode: { nodeClaim: string; seconds: Partial<Record<Phase, number>> }[];
}
