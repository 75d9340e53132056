import type { Manifest } from "./manifests.ts";

/** On kind, a controller's daemon only follows its pod. This is its last argument, as JSON. */
export interface Followed {
  kubeconfig: string;
  namespace: string;
  /** Selects the one pod. */
  selector: string;
  healthPort: number;
  /** An object that the controller's webhook must be seen to deny. */
  denied?: Manifest;
}

export const readyLine = "rig: the pod is ready";
