import { at } from "./reports.ts";

/** Reads writes such as "provider mark a" or "provider scale 2 1", a second apart, in one MachineDeployment. */
export function writesOf(story) {
  const deployment = "MachineDeployment/small";
  const machine = (name) => ({
    kind: "Machine",
    object: `Machine/${name}`,
    providerID: `id-${name}`,
    deployment,
  });
  const claim = (name) => ({ kind: "NodeClaim", object: `NodeClaim/${name}` });
  const scaled = (from, to, isMember) => ({
    ...{ kind: "MachineDeployment", object: deployment, deployment },
    scaled: { from: Number(from), to: Number(to), max: 3, isMember },
  });
  const verbs = {
    scale: (from, to) => scaled(from, to, true),
    "scale-stranger": (from, to) => scaled(from, to, false),
    "roll-out": () => ({
      kind: "MachineDeployment",
      object: deployment,
      deployment,
      rolledOut: true,
    }),
    "scale-in-vain": () => ({ kind: "MachineDeployment", object: deployment, refused: 409 }),
    make: (name) => ({ ...machine(name), created: true }),
    label: machine,
    take: (name) => ({ ...machine(name), member: "added" }),
    disown: (name) => ({ ...machine(name), member: "removed" }),
    "name-in-vain": (name) => ({ ...claim(name), refused: 500 }),
    conflict: (name) => ({ ...machine(name), refused: 409 }),
    mark: (name) => ({ ...machine(name), mark: "added" }),
    unmark: (name) => ({ ...machine(name), mark: "removed" }),
    delete: (name) => ({ ...machine(name), deleted: true }),
    hold: (name) => ({ ...machine(name), finalizer: "added" }),
    release: (name) => ({ ...machine(name), finalizer: "removed" }),
    finish: (name) => ({ ...machine(name), gone: true }),
    claim: (name) => ({ ...claim(name), created: true }),
    bind: (name, to) => ({ ...claim(name), providerID: `id-${to}` }),
    drop: (name) => ({ ...claim(name), deleted: true }),
    kill: () => ({ object: "provider", killed: true }),
    "lose-reply": () => ({ object: "provider", verb: "fault", replyLost: true }),
    refuse: () => ({ object: "provider", verb: "fault", answered: 500 }),
    wait: () => ({ object: "nothing" }),
  };
  return story.split(/, */).map((step, second) => {
    const [actor, verb, ...words] = step.split(" ");
    return { at: at(second), actor, verb, change: step, ...verbs[verb](...words) };
  });
}
