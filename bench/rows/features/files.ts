import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { png } from "../../../test/support/pictures.ts";
import { type Case, callTool, runCommand, sendByHttp, untilShown } from "./case.ts";

const NUDGE = { text: "Someone is at the door", action_class: "door" };
const name = "door.png";

export const FILES: Case[] = [
  {
    name: "A picture",
    size: 500,
    unit: "kB",
    prepare(bot, size) {
      const picture = png(64, 48, 1000 * size);
      const attachments = [{ name, data: picture.toString("base64") }];
      const path = join(bot.folder, name);
      writeFileSync(path, picture);
      const form = new FormData();
      for (const [field, value] of Object.entries(NUDGE)) form.set(field, value);
      form.set("file", new File([picture], name));
      return untilShown(bot, /door\.png$/, {
        "HTTP in JSON": () => sendByHttp(bot, { ...NUDGE, attachments }),
        "HTTP in a form": () => bot.post("/v1/nudges", form),
        MCP: () => callTool(bot, "send_nudge", { ...NUDGE, attachments }),
        CLI: () => runCommand(bot, ["send", "--attach", path, NUDGE.text]),
        ntfy: () => bot.post("/door", picture, { filename: name }),
      });
    },
  },
  {
    name: "One more file",
    size: 1000,
    unit: "stored",
    prepare(bot, size) {
      const picture = png(64, 48);
      bot.features.db.transaction(() => {
        const attachments = Array(10).fill({ name, data: picture });
        for (let stored = 0; stored < size; stored += attachments.length)
          bot.submit({ ...NUDGE, attachments });
      });
      bot.deliver();
      const attachments = [{ name, data: picture.toString("base64") }];
      return untilShown(bot, /door\.png$/, { HTTP: () => sendByHttp(bot, { ...NUDGE, attachments }) });
    },
  },
];
