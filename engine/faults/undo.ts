type Step = () => Promise<void> | void;

/** Ends a fault. Calling it again does nothing. */
export type Release = () => Promise<void>;

/** What must be undone after a test. */
export class UndoList {
  private readonly steps = new Set<Step>();

  add(step: Step): Release {
    this.steps.add(step);
    return async () => {
      if (this.steps.delete(step)) await step();
    };
  }

  /** Undoes the last fault first. One that fails does not keep the others in place. */
  async undoAll(): Promise<void> {
    const errors: unknown[] = [];
    for (const step of [...this.steps].reverse()) {
      this.steps.delete(step);
      try {
        await step();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
