const quantity = /^\+?(\d+\.?\d*|\.\d+)(?:([eE][+-]?\d+)|([KMGTPE])i|([numkMGTPE]))?$/;

/**
 * The value of a Kubernetes quantity that is not negative, or NaN. The client library's own parser
 * refuses a fraction with a unit, such as 1.5Gi.
 */
export function amountOf(text: string | number): number {
  const [, digits, exponent, binary, decimal] = quantity.exec(`${text}`) ?? [];
  if (binary) return Number(digits) * 1024 ** ("KMGTPE".indexOf(binary) + 1);
  const power = decimal && `e${3 * ("num kMGTPE".indexOf(decimal) - 3)}`;
  return Number(`${digits}${exponent ?? power ?? ""}`);
}
