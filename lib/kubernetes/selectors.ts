/** A requirement of Karpenter's, or an expression of a label selector. */
export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: Requirement[];
}

const tests: Record<string, (value: string | undefined, values: string[]) => boolean> = {
  In: (value, values) => value !== undefined && values.includes(value),
  NotIn: (value, values) => value === undefined || !values.includes(value),
  Exists: (value) => value !== undefined,
  DoesNotExist: (value) => value === undefined,
  Gt: (value, [bound]) => Number(value) > Number(bound),
  Lt: (value, [bound]) => Number(value) < Number(bound),
  Gte: (value, [bound]) => Number(value) >= Number(bound),
  Lte: (value, [bound]) => Number(value) <= Number(bound),
};

export const operators = Object.keys(tests);

export function meets(labels: Record<string, string>, requirement: Requirement): boolean {
  const { key, operator, values = [] } = requirement;
  return tests[operator]?.(labels[key], values) ?? false;
}

export function oneOf(key: string, ...values: string[]): Requirement {
  return { key, operator: "In", values };
}

export function selects(selector: LabelSelector, labels: Record<string, string>): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const exact = Object.entries(matchLabels).map(([key, value]) => oneOf(key, value));
  return [...exact, ...matchExpressions].every((each) => meets(labels, each));
}
