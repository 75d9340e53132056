import { existsSync, readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { EngineEvent } from "@pulumi/pulumi/automation/events.js";
import { RigError } from "../../lib/errors.ts";

/** A Pulumi operation that failed, with the first resource that did, if one did. */
export class OperationError extends RigError {
  constructor(
    message: string,
    readonly urn = "",
  ) {
    super(message);
  }
}

export function readEvents(eventLog: string): EngineEvent[] {
  if (!existsSync(eventLog)) return [];
  return readFileSync(eventLog, "utf8")
    .split("\n")
    .filter((line) => line.endsWith("}"))
    .map((line) => JSON.parse(line) as EngineEvent);
}

export function firstError(events: EngineEvent[]): OperationError | undefined {
  const error = events.find(
    (event) => event.diagnosticEvent?.severity === "error",
  )?.diagnosticEvent;
  if (!error) return undefined;
  const message = stripVTControlCharacters(error.message).replace(/<\{%.*?%\}>/g, "");
  return new OperationError(message.trim(), error.urn);
}
