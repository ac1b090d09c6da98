// Prints src/script.ts, given `agentemu schema` on stdin. `make node-types` runs it.
import { text } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const schema = JSON.parse(await text(process.stdin));
const steps = schema.$defs.EntrySection.properties.steps.items;
// The schema spells the choice of steps out wherever it stands. One name for it reads better in an editor.
const named = (_, value) => (JSON.stringify(value) === JSON.stringify(steps) ? { $ref: "#/$defs/Step" } : value);
const shorter = JSON.parse(JSON.stringify(schema), named);
shorter.$defs.Step = steps;
shorter.title = "ScriptSection";
// A value that may be anything would otherwise be typed as an object.
shorter.$defs.Answer.properties.answer.tsType = "unknown";
shorter.$defs.RawArguments.properties.json.tsType = "unknown";
delete shorter.patternProperties;

const bannerComment = "// Generated from `agentemu schema` by `make node-types`. Do not edit.";
process.stdout.write(await compile(shorter, "", { bannerComment, ignoreMinAndMaxItems: true }));
