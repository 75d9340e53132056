export interface Operation {
  /** Fires when the user interrupts the update. */
  signal: AbortSignal;
  /** Shows a line beside the resource in Pulumi's display. */
  status: (message: string) => void;
}

/** The life cycle of one type of resource. An update is a delete and then a create. */
export interface Handler<Inputs, Outputs = object> {
  create(inputs: Inputs, operation: Operation): Promise<Outputs> | Outputs;
  /** Asked by a refresh. What no longer exists is created again by the same `up`. */
  exists(state: Inputs & Outputs): Promise<boolean> | boolean;
  delete?(state: Inputs & Outputs): Promise<void> | void;
}
