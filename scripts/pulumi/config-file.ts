import { existsSync, readFileSync } from "node:fs";
import { type Document, isMap, parseDocument } from "yaml";
import { badInput } from "../../lib/errors.ts";
import { writePrivate } from "../../lib/files.ts";
import { configPath } from "../../lib/paths.ts";
import { presetOf } from "../../lib/presets.ts";
import { configPrefix, type RawSettings, settingsIn } from "../../lib/settings.ts";

/** A stack's Pulumi configuration. */
export class ConfigFile {
  readonly path: string;

  constructor(private readonly stack: string) {
    this.path = configPath(stack);
  }

  read(): RawSettings {
    const content = this.document().toJS() as { config?: RawSettings } | null;
    return { ...presetOf(this.stack), ...settingsIn(content?.config ?? {}) };
  }

  /** Sets these keys and keeps the rest, comments too. An empty text removes a key. */
  update(changes: RawSettings): void {
    const document = this.document();
    if (!isMap(document.get("config"))) document.set("config", document.createNode({}));
    for (const [key, value] of Object.entries(changes)) {
      document.deleteIn(["config", key]);
      if (value === "") document.deleteIn(["config", configPrefix + key]);
      else document.setIn(["config", configPrefix + key], value);
    }
    writePrivate(this.path, document.toString());
  }

  private document(): Document {
    const document = parseDocument(existsSync(this.path) ? readFileSync(this.path, "utf8") : "");
    const [error] = document.errors;
    if (error) throw badInput(`${this.path} is not valid YAML. Fix it: ${error.message}`);
    return document;
  }
}
