/** How long each of some things has been so without a break. */
export class Ages {
  private since = new Map<string, number>();

  constructor(private readonly now: () => number) {}

  /** Says which are so now. */
  update(keys: string[]): void {
    const now = this.now();
    this.since = new Map(keys.map((key) => [key, this.since.get(key) ?? now]));
  }

  atLeast(seconds: number): string[] {
    const now = this.now();
    return [...this.since].flatMap(([key, since]) => (now - since >= seconds * 1000 ? key : []));
  }
}
