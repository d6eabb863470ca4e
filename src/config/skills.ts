import { z } from "zod";

export const skillsConfig = z.strictObject({
  dirs: z
    .array(z.string().min(1))
    .optional()
    .describe("Folders of your own skills. Default: <data_dir>/skills."),
  project: z.string().min(1).optional().describe("A project whose .agents/skills are offered once trusted."),
});
