// Stands in for @opencode-ai/plugin where that is not installed.
import { z } from "./zod.mjs";

export const tool = Object.assign((definition) => definition, { schema: z });
