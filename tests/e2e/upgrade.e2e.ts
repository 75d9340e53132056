import { testUpgrade } from "../../engine/built-in.ts";
import { allow, count } from "../../engine/testing.ts";
import { Fleet } from "./upgrade/fleet.ts";

const directions = [
  ["an upgrade", "earlier", "own"],
  ["a rollback", "own", "earlier"],
] as const;

for (const [change, from, to] of directions) {
  testUpgrade(
    `${change} disturbs no node, and then old nodes go and new ones come`,
    70,
    async (context, install) => {
      await install(from);
      const [fleet, first, second, third] = await Fleet.on(context);
      await fleet.launch(first, second, third);

      await install(to);

      await fleet.staysUndisturbed();
      await fleet.remove(first);
      await fleet.launch(first);
      await fleet.remove(second, third, first);
    },
  );
}

testUpgrade("an upgrade finishes a launch that is under way", 45, async (context, install) => {
  const { world, faults, writes, signal } = context;
  await install("earlier");
  const [fleet, staying, coming] = await Fleet.on(context);
  await fleet.launch(staying);
  const release = await faults.machines.holdLaunches(coming);
  await fleet.addPod(coming);
  await fleet.until("a second Machine", () => count(world).Machines > 1 || fleet.counts());
  // `faults` tests a stop between two writes. Here the launch has come as far as it can.
  const isWaiting = (): boolean =>
    writes().every(
      ({ at, actor, deciding }) =>
        !(deciding ?? actor === "provider") || Date.parse(at) < Date.now() - 3000,
    );
  await allow(isWaiting, { seconds: 10, signal });

  await install("own");
  await release();

  await fleet.settleWith(coming);
  await fleet.remove(coming, staying);
});

testUpgrade("an upgrade finishes a deletion that is under way", 45, async (context, install) => {
  const { world, faults } = context;
  await install("earlier");
  const [fleet, staying, going] = await Fleet.on(context);
  await fleet.launch(staying, going);
  const release = await faults.machines.holdDeletions(going);
  await fleet.beginRemoval(going);
  const isGoing = (): true | string =>
    world.machines.list().some(({ metadata }) => metadata.deletionTimestamp) || fleet.counts();
  await fleet.until("its Machine to be deleted", isGoing);

  await install("own");
  await release();

  await fleet.settle();
  await fleet.remove(staying);
});
