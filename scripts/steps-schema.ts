// Writes the JSON Schema of steps files. `make generate` calls it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stepsJsonSchema } from "../engine/steps/list/json-schema.ts";
import { projectRoot } from "../lib/paths.ts";

const text = `${JSON.stringify(stepsJsonSchema(), null, 2)}\n`;
writeFileSync(join(projectRoot, "docs", "steps.schema.json"), text);
