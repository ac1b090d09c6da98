// Reads a list of settings on stdin, and prints for each whether the SDK's loader keeps its key `probe`.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolveSettings } from "@anthropic-ai/claude-agent-sdk";

mkdirSync("project/.claude", { recursive: true });
const kept = [];
for (const settings of JSON.parse(readFileSync(0, "utf8"))) {
  writeFileSync("project/.claude/settings.json", JSON.stringify(settings));
  const { effective } = await resolveSettings({ cwd: `${process.cwd()}/project`, settingSources: ["project"] });
  kept.push("probe" in effective);
}
console.log(JSON.stringify(kept));
