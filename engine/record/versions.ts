const names = { kubernetes: "Kubernetes", kubelet: "kubelet", clusterApi: "Cluster API" };

/** The releases that the stack ran. */
export type Versions = Record<keyof typeof names, string>;

export const unknownVersion = "unknown";

const parts = Object.keys(names) as (keyof Versions)[];

export function describeVersions(versions: Versions): string {
  return parts.map((part) => `${names[part]} ${versions[part]}`).join(", ");
}

/** Such as "Kubernetes v1.34.3 and v1.35.4". What either does not know is no difference. */
export function versionDifferences(one?: Versions, other?: Versions): string[] {
  if (!one || !other) return [];
  return parts
    .filter((part) => new Set([one[part], other[part], unknownVersion]).size === 3)
    .map((part) => `${names[part]} ${one[part]} and ${other[part]}`);
}
