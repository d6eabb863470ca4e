import { describe, expect, test } from "vitest";
import { DAY } from "../../src/base/time/clock.ts";
import { hashWord, phraseFinder, wordsOf } from "../../src/gate/words.ts";
import { randomText, seeded } from "../directives/simulation.ts";
import { MONDAY_NOON, setUp } from "./setup.ts";
import { live, sentOf, sentToEach, TEXTS, withWord } from "./simulation.ts";

describe("words", () => {
  test.each([
    ["Bump ＬＯＤＡＳＨ from 4.17 to 4.18", "bump lodash from to"],
    ["[Build](https://ci.example.org/run/7) **failed** on web01 🔴", "build failed on web01 🔴"],
    ["Größe der Straße", "größe der straße"],
    ["今天天气很好", "今天 天气 很好"],
  ])("of “%s” are “%s”", (text, words) => {
    expect([...wordsOf({ text }).values()].join(" ")).toBe(words);
  });

  test("are the first forty, and each label whole", () => {
    const text = Array.from({ length: 100 }, (_, index) => `w${index}`).join(" ");
    const words = [...wordsOf({ text, labels: ["Severity=Info"] }).values()];
    expect(words.slice(39)).toEqual(["w39", "severity=info"]);
  });

  test("keep their hashes from release to release", () => {
    expect(["a", "foobar"].map(hashWord)).toEqual(
      [0xe40c292c, 0xbf9cf968].map((fnv) => ((fnv >>> 14) ^ fnv) & 0x3fff),
    );
  });

  test.each([
    ["dependabot", true],
    ["depend", false],
    ["build passed", true],
    ["passed build", false],
    ["404", true],
    ["severity=info", true],
    ["end severity", false],
  ])("a rule's “%s” is found: %s", (phrase, found) => {
    const text = `${"filler ".repeat(500)} Build **passed** (by Dependabot[bot]) with 404 at the end`;
    expect(phraseFinder({ text, labels: ["severity=info"] })(phrase)).toBe(found);
  });
});

describe("a hold needs evidence against this nudge", () => {
  test("turning down “passed” says nothing of “failed”", () => {
    const { rate, judge } = setUp();
    for (const branch of ["main", "dev", "main", "next", "dev"])
      rate("dismissed", 1, { text: `Build passed on ${branch}` });
    expect(judge({ text: "Build passed on main" }).decision).toBe("digest");
    expect(judge({ text: "Build failed on main" }).decision).toBe("send");
  });

  test("one 👍 frees a rare topic in a class that is disliked", () => {
    const { rate, judge } = setUp();
    const random = seeded(1);
    for (let done = 0; done < 20; done++) rate("dismissed", 1, { text: randomText(random) });
    rate("accepted", 1, { text: "Outage in Oslo", fromDigest: true });
    expect(judge({ text: `Outage ${randomText(random)}` }).decision).toBe("send");
    expect(judge({ text: randomText(random) }).decision).toBe("digest");
  });

  test("a bad day does not hold an unlucky word in a class that is liked", () => {
    const { rate, judge } = setUp();
    const random = seeded(3);
    for (let day = 30; day > 10; day--)
      rate("accepted", 1, { text: randomText(random), at: MONDAY_NOON - day * DAY });
    rate("dismissed", 20, { actionClass: "news" });
    for (const text of ["Fog today", "Wind today"]) rate("dismissed", 1, { text });
    expect(judge({ text: "Hail and thunder today" }).decision).toBe("send");
  });

  test("a held topic gets its own trials while the rest of its class comes, and 👍 on them end the hold", () => {
    const world = setUp();
    world.rate("dismissed", 6, { text: "Pollen count" });
    world.rate("accepted", 6, { text: "Storm ahead" });
    const sentOn = [];
    for (let day = 0; day < 30; day++, world.now += DAY) {
      expect(world.submit({ text: "Storm ahead" }).decision).toBe("send");
      if (world.submit({ text: "Pollen count" }).decision !== "send") continue;
      sentOn.push(day);
      world.rate("accepted", 1, { text: "Pollen count" });
    }
    expect(sentOn[0]).toBe(7);
    expect(sentOn.slice(-3)).toEqual([27, 28, 29]);
  });
});

describe("simulated people", () => {
  test.each(Object.keys(TEXTS))(
    "who like 70% at random and rate a quarter get nearly all, with %s text",
    (kind) => {
      const rows = live(40, 200, 0.25, (random) => ({ text: TEXTS[kind](random), wanted: random() < 0.7 }));
      expect(sentOf(rows)).toBeGreaterThan(0.94);
    },
  );

  test.each([
    ["no", 4],
    ["the same", 4],
    ["varied", 8],
    ["stock", 8],
  ])("who dislike a whole class with %s text quiet it with %i 👎", (kind, most) => {
    const rows = live(20, most + 5, 1, (random) => ({ text: TEXTS[kind](random), wanted: false }));
    expect(Math.max(...sentToEach(rows))).toBeLessThanOrEqual(most);
  });

  test("who dislike one word lose most of its nudges and few others", () => {
    const rows = live(20, 400, 0.25, withWord({ share: 0.3, isWanted: false }));
    expect(sentOf(rows.filter(({ wanted }) => wanted))).toBeGreaterThan(0.97);
    expect(sentOf(rows.filter(({ wanted }) => !wanted))).toBeLessThan(0.3);
  });
});
