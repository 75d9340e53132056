import type { StackFolder } from "../../lib/paths.ts";
import type { StackDescription } from "../../lib/stack/description.ts";
import type { Kind } from "./objects.ts";
import type { Counts, World } from "./world.ts";

/** Clients and watches on one stack, which holds nothing of an earlier test. */
export interface StackConnection {
  stack: StackDescription;
  folder: StackFolder;
  world: World;
  nodeClassKind: Kind;
  /** What each test must leave. */
  atRest: Counts;
  /** Ends the watches. */
  close: () => void;
}
