import { amountOf } from "../../lib/kubernetes/quantity.ts";
import { capacityPrefix } from "../../lib/settings/shape.ts";
import type { MachineDeployment, NodeClaim } from "../cluster/objects.ts";
import type { Cause } from "../record/causes.ts";

export interface Mismatch {
  cause: Cause;
  text: string;
}

/** The ways in which a launched NodeClaim disagrees with what its MachineDeployment says that it makes. */
export function mismatches(claim: NodeClaim, { metadata }: MachineDeployment): Mismatch[] {
  const declared = (key: string): string | undefined =>
    metadata.annotations?.[capacityPrefix + key];
  const pairs = declared("labels")?.split(",") ?? [];
  const ofLabels = pairs.flatMap((pair): Mismatch | [] => {
    const [key = "", value = ""] = pair.split("=").map((part) => part.trim());
    const reported = claim.metadata.labels?.[key] ?? value;
    const unmet = claim.spec?.requirements?.find(
      (each) =>
        each.key === key && each.operator === (each.values?.includes(value) ? "NotIn" : "In"),
    );
    if (unmet)
      return {
        cause: "requirement-unmet",
        text: `requires ${key} ${unmet.operator} ${unmet.values?.join(",")}, and its machine has ${value}`,
      };
    return reported === value
      ? []
      : {
          cause: "label-misreported",
          text: `has the label ${key}=${reported}, and its machine has ${value}`,
        };
  });
  const amounts = { requests: claim.spec?.resources?.requests, reports: claim.status?.capacity };
  const ofResources = ["cpu", "memory"].flatMap((resource) =>
    Object.entries(amounts).flatMap(([verb, amount]): Mismatch | [] => {
      const cause = verb === "requests" ? "request-unmet" : "capacity-misreported";
      const [claimed, real] = [amount?.[resource], declared(resource)];
      return claimed && real && amountOf(claimed) > amountOf(real)
        ? { cause, text: `${verb} ${resource} ${claimed}, and its machine has ${real}` }
        : [];
    }),
  );
  return [...ofLabels, ...ofResources];
}
