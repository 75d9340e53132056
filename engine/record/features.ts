/** What a provider can do, as the reports' table lists it. */
export const featureNames = [
  "launch",
  "cheapest-shape",
  "zones",
  "arm64",
  "spot",
  "gpus",
  "taints",
  "nodepool-limits",
  "maximum-size",
  "consolidation-by-deletion",
  "consolidation-by-replacement",
  "drift",
  "expiry",
  "repair",
  "overlays",
  "static-capacity",
  "standalone-claims",
  "other-namespaces",
  "template-capacity",
] as const;
export type FeatureName = (typeof featureNames)[number];

export interface Feature {
  name: FeatureName;
  status: "works" | "broken" | "unsupported" | "untested";
  reason: string;
  /** The tests that the status rests on. */
  tests: string[];
  /** It worked in the report, or on the provider, that this one is compared with. */
  change?: "regression";
}
