// A host process that follows one container. It prints the container's log, reports when it is
// ready, and exits when it exits. This lets the rig monitor controllers alike on both runtimes.
import { messageOf } from "../../../../lib/errors.ts";
import { waitFor } from "../../../../lib/wait.ts";
import { type Followed, readyLine } from "../../../../lib/kubernetes/followed.ts";
import { PodAccess } from "./pod.ts";

const followed = JSON.parse(process.argv[2] ?? "") as Followed;
const pod = new PodAccess(followed);
const hopeless = /^(ImagePullBackOff|InvalidImageName|CreateContainer(Config)?Error)$/;
let lastSaid = "";

function say(line: string): void {
  if (line !== lastSaid) console.log((lastSaid = line));
}

/** Polls and logs the reason for waiting. The Pulumi update that started this process times it out. */
function until(condition: () => Promise<true | string>): Promise<void> {
  const told = async (): Promise<true | string> => {
    const seen = await condition().catch(messageOf);
    if (seen !== true) say(`rig: waiting: ${seen}`);
    return seen;
  };
  return waitFor("the pod", told, { seconds: 365 * 24 * 3600, everyMs: 500 });
}

let containerId: string | undefined;
await until(async () => {
  const { container, obstacle } = await pod.look();
  const { reason = "", message = "" } = container?.state?.waiting ?? {};
  if (hopeless.test(reason)) {
    say(`error: ${reason}: ${message}`);
    process.exit(1);
  }
  containerId = container?.containerID;
  return containerId !== undefined || obstacle;
});

void until(() => pod.isServing()).then(() => say(readyLine));

// A stream can break while the container lives, as when a laptop sleeps.
let since: Date | undefined;
await until(async () => {
  await pod.streamLog(since).catch(() => undefined);
  since = new Date();
  const { container } = await pod.look();
  if (container?.containerID === containerId && container?.state?.running) {
    return "the log's stream broke";
  }
  const ended = container?.state?.terminated ?? container?.lastState?.terminated;
  // An OOM kill or a failed start writes nothing to the container's log.
  if (!ended) say("error: its pod is gone or was restarted");
  else if (ended.reason !== "Error")
    say(`error: its container ended: ${ended.reason} ${ended.message ?? ""}`);
  return true;
});
process.exit(1);
