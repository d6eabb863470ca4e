import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { type Rating, SETTLED_OUTCOMES } from "../../src/base/outcome.ts";
import { DAY, HOUR } from "../../src/base/time/clock.ts";
import { drawChart } from "../../src/stats/chart/draw.ts";
import { chartSeries, type Tally } from "../../src/stats/chart/series.ts";
import { ANA, World } from "../support/world.ts";

vi.mock("../../src/stats/chart/draw.ts", { spy: true });

const MONDAY = Date.UTC(2027, 0, 4);

function rating(fields: Partial<Rating> = {}): Rating {
  return { at: MONDAY, actionClass: "weather", outcome: "accepted", fromDigest: false, ...fields };
}

test("hours are the person's own, and a rating in a digest has none", () => {
  const at = MONDAY + 7 * HOUR;
  const ratings = [rating({ at }), rating({ at, outcome: "ignored" }), rating({ at, fromDigest: true })];
  const [weather] = chartSeries(ratings, "Europe/Berlin").classes;
  expect(weather?.byHour[8]).toEqual({ accepted: 1, settled: 2 });
  expect(weather?.overall).toEqual({ accepted: 2, settled: 3 });
});

test.each([
  [10, 1],
  [80, 7],
  [400, 28],
])("%i days of ratings are shown in steps of %i", (days, step) => {
  expect(chartSeries([rating(), rating({ at: MONDAY + days * DAY })], "UTC").periodDays).toBe(step);
});

test("the six busiest classes are shown, busiest first, and the rest are counted", async () => {
  const world = new World();
  for (const action_class of "abcdefghh") world.react(await world.nudge({ action_class }), ANA, "👍");
  await world.nudge({ action_class: "unrated" });
  vi.mocked(drawChart).mockResolvedValueOnce({ png: new Uint8Array(1), width: 1, height: 1, name: "x.png" });
  world.say(world.dm(ANA), ANA, "!stats chart");
  await expect.poll(() => drawChart).toHaveBeenCalled();
  const { classes, classesLeftOut } = chartSeries(...vi.mocked(drawChart).mock.lastCall);
  expect([classes.length, classes[0]?.actionClass, classesLeftOut]).toEqual([6, "h", 2]);
});

test("every rating lands in exactly one period and one hour", () => {
  const ratings = fc.record({
    at: fc.integer({ min: MONDAY, max: MONDAY + 900 * DAY }),
    outcome: fc.constantFrom(...SETTLED_OUTCOMES),
  });
  const total = (tallies: Tally[] = []) => tallies.reduce((sum, { settled }) => sum + settled, 0);
  fc.assert(
    fc.property(fc.array(ratings.map(rating), { minLength: 1 }), (given) => {
      const { classes, periods } = chartSeries(given, "Pacific/Auckland");
      expect([total(classes[0]?.byPeriod), total(classes[0]?.byHour)]).toEqual([given.length, given.length]);
      expect(periods.length).toBeLessThanOrEqual(16);
    }),
  );
});

test("any class name can be drawn, and a third chart at once is asked to wait", async () => {
  vi.stubEnv("NODE_OPTIONS", "--import tsx");
  const drawings = ["</text><x & {a|b}", "\uffff\ud800 погода"].map((actionClass) =>
    drawChart([rating({ actionClass })], "UTC"),
  );
  await expect(drawChart([rating()], "UTC")).rejects.toThrow("Ask again");
  const pictures = await Promise.all(drawings);
  for (const { png, width, height } of pictures) {
    const header = Buffer.from(png);
    expect([header.readUInt32BE(16), header.readUInt32BE(20)]).toEqual([width, height]);
  }
  // They differ only in their text, so it was drawn.
  expect(pictures[0]?.png.length).not.toBe(pictures[1]?.png.length);
});

test("with no ratings, the person hears how to get some", async () => {
  await expect(drawChart([], "UTC")).rejects.toThrow("Rate a few nudges");
});
