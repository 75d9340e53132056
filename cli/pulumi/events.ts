import { existsSync, readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { EngineEvent } from "@pulumi/pulumi/automation/events.js";
import { RigError } from "../../lib/errors.ts";

/** A Pulumi operation that failed, with the inputs of the resource that did, if one did. */
export class OperationError extends RigError {
  constructor(
    message: string,
    readonly object?: { kind?: string; metadata?: { name?: string } },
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
  const step = events.findLast(
    ({ resourcePreEvent }) => resourcePreEvent?.metadata.urn === error.urn,
  );
  return new OperationError(message.trim(), step?.resourcePreEvent?.metadata.new?.inputs);
}

/** Such as "2 updated, 93 unchanged". */
export function describeChanges(events: EngineEvent[]): string {
  const words = {
    create: "created",
    update: "updated",
    replace: "replaced",
    delete: "deleted",
    same: "unchanged",
  };
  const counts = events.findLast(({ summaryEvent }) => summaryEvent)?.summaryEvent?.resourceChanges;
  return Object.entries(words)
    .flatMap(([step, word]) => {
      const count = counts?.[step as keyof typeof words];
      return count ? `${count} ${word}` : [];
    })
    .join(", ");
}
