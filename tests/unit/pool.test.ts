import { expect, test, vi } from "vitest";
import { NotRun, Pool } from "../../engine/run/pool.ts";
import { cloningAStack, startingAStack } from "../../engine/run/schedule.ts";

function supply() {
  let made = 0;
  return {
    start: vi.fn(async () => `worker-${++made}`),
    stop: vi.fn(async () => {}),
    onTrouble: vi.fn(),
  };
}

test("tests that ask together get a stack each, longest first, up to the limit", async () => {
  const stacks = supply();
  const pool = new Pool("first", 2, stacks);
  const [short, middle, long] = [1, 2, 3].map((seconds) => pool.lease({ seconds }));

  expect((await long).stack).toBe("first");
  expect((await middle).stack).toBe("worker-1");
  (await middle).release();
  expect((await short).stack).toBe("worker-1");
  expect(stacks.start).toHaveBeenCalledTimes(1);
});

test("a heavy test does not keep the other stacks from starting", async () => {
  const pool = new Pool("first", 2, supply());
  const heavy = pool.lease({ seconds: 900, lane: "heavy" });
  const light = pool.lease({ seconds: 600 });

  expect((await light).stack).toBe("first");
  expect((await heavy).stack).toBe("worker-1");
});

test.each([
  ["is cloned", cloningAStack, 1],
  ["is not made by an update", startingAStack, 0],
])("beside a test with a short deadline, a stack %s", async (_, job, starts) => {
  const stacks = { ...supply(), job };
  const pool = new Pool("first", 2, stacks);
  const tight = pool.lease({ seconds: 200, isTimingSensitive: true });
  void pool.lease({ seconds: 10 });

  expect((await tight).stack).toBe("first");
  expect(stacks.start).toHaveBeenCalledTimes(starts);
});

test("a stack with debris is stopped and replaced", async () => {
  const stacks = supply();
  const pool = new Pool("first", 1, stacks);
  const [spoiling, next] = [2, 1].map((seconds) => pool.lease({ seconds }));

  (await spoiling).release("it left a Machine");

  expect((await next).stack).toBe("worker-1");
  expect(stacks.stop).toHaveBeenCalledWith("first");
});

test("where it cannot be replaced, the other tests are not run, and say why", async () => {
  const pool = new Pool("first", 1, { stop: async () => {} });
  const [spoiling, next] = [2, 1].map((seconds) => pool.lease({ seconds }));

  (await spoiling).release("it left a Machine");

  await expect(next).rejects.toEqual(new NotRun("it left a Machine"));
});

test("when no more stacks start, the tests go on with those that there are", async () => {
  const stacks = { ...supply(), start: vi.fn().mockRejectedValue(new Error("out of memory")) };
  const pool = new Pool("first", 4, stacks);
  const [running, next] = [2, 1].map((seconds) => pool.lease({ seconds }));
  const { release } = await running;
  await expect.poll(() => stacks.start.mock.settledResults[0]?.type).toBe("rejected");

  release();

  expect((await next).stack).toBe("first");
  expect(stacks.onTrouble).toHaveBeenCalledWith(new Error("out of memory"));
  expect(stacks.start).toHaveBeenCalledTimes(1);
});

test("a worker that no test waits for is stopped, and the first stack never is", async () => {
  const stacks = supply();
  const pool = new Pool("first", 3, stacks);
  const leases = await Promise.all([3, 2, 1].map((seconds) => pool.lease({ seconds })));

  leases[0].release();
  leases[2].release();

  expect(stacks.stop.mock.calls).toEqual([["worker-2"]]);
});

test("beyond the fewest stacks it grows only while the CPUs have room, and shrinks under overload", async () => {
  const headroom = {
    fewestStacks: 3,
    look: vi.fn(),
    hasRoom: vi.fn(() => false),
    isOverloaded: vi.fn(() => false),
  };
  const stacks = { ...supply(), headroom };
  const pool = new Pool("first", 9, stacks);
  const leases = [6, 5, 4, 3, 2].map((seconds) => pool.lease({ seconds }));
  await leases[2];
  await expect.poll(() => headroom.look.mock.calls.length, { timeout: 10_000 }).toBeGreaterThan(0);
  expect(stacks.start).toHaveBeenCalledTimes(2);

  headroom.hasRoom.mockImplementation(() => stacks.start.mock.calls.length < 3);
  const { release, stack } = await leases[3];
  headroom.isOverloaded.mockReturnValue(true);
  release();

  expect(stacks.stop.mock.calls).toEqual([[stack]]);
  await pool.settle();
});
