// Finds what a user's test made, so that it does not pass for a leak of the provider's.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { Daemons } from "../../lib/host/daemons.ts";
import { readJson, writePrivate } from "../../lib/host/files.ts";
import { manualDeployment } from "../../lib/settings/shape.ts";
import type { Client } from "../cluster/client.ts";
import type { StackConnection } from "../cluster/connection.ts";
import type { Listed } from "../cluster/objects.ts";
import { setReplicas } from "../cluster/world.ts";
import { Authorship, controllersOf } from "./authorship.ts";

/** The stack as a user's test found it. It is on disk until the clean-up ends, for the run after a killed one. */
export interface Note {
  uids: (string | undefined)[];
  /** When the youngest of them was made. Anything older only could not be listed. */
  since: number;
  controllers: string[];
  /** When the test ended. To a later run, what was made after that is someone else's. */
  until?: number;
}

/** An object that the test made, or only holds with a finalizer. */
export interface Adopted {
  client: Client;
  object: Listed;
  isTests: boolean;
  ownFinalizers: string[];
}

function notePath({ folder }: StackConnection): string {
  return join(folder.path, "before-test.json");
}

export function readNote(connection: StackConnection): Note | undefined {
  return readJson(notePath(connection)) as Note | undefined;
}

export function dropNote(connection: StackConnection): void {
  rmSync(notePath(connection), { force: true });
}

function madeAt({ metadata }: Listed): number {
  return new Date(metadata.creationTimestamp ?? NaN).getTime();
}

/** Each object once, though the two clients may reach one cluster. */
async function everything({
  world,
}: StackConnection): Promise<Pick<Adopted, "client" | "object">[]> {
  const { workload, management } = world;
  const [ours, theirs = []] = await Promise.all([workload.inventory(), management?.inventory()]);
  const seen = new Set(ours.map(({ metadata }) => metadata.uid));
  return [
    ...ours.map((object) => ({ client: workload, object })),
    ...theirs
      .filter(({ metadata }) => !seen.has(metadata.uid))
      .map((object) => ({ client: management as Client, object })),
  ];
}

/** Notes the objects that exist now. Call the function that it returns when the test has ended. */
export async function noteObjects(connection: StackConnection): Promise<() => Promise<void>> {
  const { world, folder, stack } = connection;
  const objects = (await everything(connection)).map(({ object }) => object);
  const programs = stack.components.flatMap((name) => {
    const file = new Daemons(folder).declared(name)?.command.file;
    return file ? basename(file) : [];
  });
  const note: Note = {
    uids: objects.map(({ metadata }) => metadata.uid),
    since: objects.reduce((latest, each) => Math.max(latest, madeAt(each) || 0), 0),
    controllers: [...programs, ...controllersOf(objects)],
  };
  writePrivate(notePath(connection), JSON.stringify(note));
  return async () => {
    writePrivate(notePath(connection), JSON.stringify({ ...note, until: Date.now() }));
    for (const { metadata, spec } of world.machineDeployments.list())
      if (metadata.name.endsWith(manualDeployment) && spec.replicas)
        await setReplicas(world, metadata.name, 0);
  };
}

/** What is left of the test that this note was taken for. */
export async function adopt(connection: StackConnection, note: Note): Promise<Adopted[]> {
  const found = await everything(connection);
  const earlier = new Set(note.uids.map((uid) => uid ?? undefined));
  const objects = found.map(({ object }) => object);
  const isLate = (object: Listed): boolean => madeAt(object) > (note.until ?? Infinity);
  const isEarly = (object: Listed): boolean =>
    earlier.has(object.metadata.uid) || madeAt(object) < note.since;
  const others = new Set(
    objects.filter((each) => isEarly(each) || isLate(each)).map(({ metadata }) => metadata.uid),
  );
  // What the test made goes on to make more, as a NodePool does NodeClaims.
  const isNew = (object: Listed): boolean =>
    !others.has(object.metadata.uid) ||
    (isLate(object) && (object.metadata.ownerReferences ?? []).some(({ uid }) => !others.has(uid)));
  const authorship = new Authorship(objects, isNew, note.controllers);
  return found
    .map(({ client, object }) => ({
      client,
      object,
      isTests: authorship.isTests(object),
      ownFinalizers: authorship.ownFinalizers(object),
    }))
    .filter(({ isTests, ownFinalizers }) => isTests || ownFinalizers.length > 0);
}
