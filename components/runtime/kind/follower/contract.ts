import type { Manifest } from "../../../../lib/kubernetes/manifests.ts";

/** The follower's one argument, as JSON. */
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
