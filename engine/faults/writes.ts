import { recordedKinds } from "../../lib/kubernetes/audit.ts";
import type { ApiRequest } from "./proxy.ts";
import { type Match, writesTo } from "./requests.ts";

/** One of the provider's writes, told apart in a way that holds from one run to the next. */
export interface LearnedWrite {
  /** Such as "patch machinedeployments spec.replicas". */
  signature: string;
  /** From 1, among the writes of that signature. */
  ordinal: number;
}

export const isRecordedWrite = writesTo(...Object.keys(recordedKinds));

/** The fields that a patch names, to the second level. Other writes carry the whole object. */
function patchedFields({ verb, contentType = "", body }: ApiRequest): string[] {
  if (verb !== "patch" || !contentType.endsWith("json")) return [];
  const patch = JSON.parse(body.toString()) as { path: string }[] | Record<string, object | null>;
  const fields = Array.isArray(patch)
    ? patch.map(({ path }) => path.split("/").slice(1, 3).join("."))
    : Object.entries(patch).flatMap(([top, below]) =>
        typeof below === "object" ? Object.keys(below ?? {}).map((key) => `${top}.${key}`) : [],
      );
  return [...new Set(fields)]
    .filter((field) => !/\$|^metadata\.(resourceVersion|uid)$/.test(field))
    .sort();
}

function signatureOf(request: ApiRequest): string {
  const [field] = patchedFields(request).filter((each) => each !== "status.conditions");
  return [request.verb, request.resource, field].filter(Boolean).join(" ");
}

export function learnedFrom(requests: readonly ApiRequest[]): LearnedWrite[] {
  const counts = new Map<string, number>();
  return requests.map(signatureOf).map((signature) => {
    const ordinal = (counts.get(signature) ?? 0) + 1;
    counts.set(signature, ordinal);
    return { signature, ordinal };
  });
}

export function describeWrite({ signature, ordinal }: LearnedWrite): string {
  return ordinal > 1 ? `${signature} #${ordinal}` : signature;
}

/** Matches that write, and those like it that follow, in case the API server refuses it. */
export function matching({ signature, ordinal }: LearnedWrite): Match {
  let seen = 0;
  return (request) =>
    isRecordedWrite(request) && signatureOf(request) === signature && ++seen >= ordinal;
}
