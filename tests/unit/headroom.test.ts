import { expect, test } from "vitest";
import { Headroom } from "../../engine/run/headroom.ts";

function host() {
  let [now, stalled] = [0, 0];
  const gauge = () => {
    const [since, before] = [now, stalled];
    return () => (stalled - before) / (now - since);
  };
  const headroom = new Headroom(gauge, () => now);
  const pass = (seconds, pressure) => {
    for (let second = 0; second < seconds; second++) {
      headroom.look();
      now += 1000;
      stalled += 1000 * pressure;
    }
  };
  return { headroom, pass };
}

test("there is room once the last seconds were quiet, and not before anything is measured", () => {
  const { headroom, pass } = host();
  expect(headroom.hasRoom()).toBe(false);
  pass(60, 1);
  expect(headroom.hasRoom()).toBe(false);
  pass(10, 0.1);
  expect(headroom.hasRoom()).toBe(true);
});

test("an overload must last, and counts once", () => {
  const { headroom, pass } = host();
  pass(60, 0.2);
  pass(10, 1);
  expect(headroom.isOverloaded()).toBe(false);
  pass(30, 1);
  expect([headroom.isOverloaded(), headroom.isOverloaded()]).toEqual([true, false]);
  pass(60, 0);
  expect(headroom.hasRoom(), "no stack is added soon afterwards").toBe(false);
  pass(240, 0);
  expect(headroom.hasRoom(), "a long run gets its stacks back").toBe(true);
});
