import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Document, isMap } from "yaml";
import { badInput } from "../../lib/errors.ts";
import { replaceUserFile } from "../../lib/host/files.ts";
import { configPath } from "../../lib/paths.ts";
import { configPrefix, type RawSettings, settingsIn } from "../../lib/settings/index.ts";
import { presetOf } from "../../lib/settings/presets.ts";
import { parseDocuments, readUserFile } from "../../lib/settings/user-files.ts";

const maxFileMiB = 1;
const pulumisKeys = ["config", "encryptionsalt", "secretsprovider", "encryptedkey", "environment"];

/** A stack's Pulumi configuration. */
export class ConfigFile {
  readonly path: string;

  constructor(
    private readonly stack: string,
    home?: string,
  ) {
    this.path = configPath(stack, home);
  }

  /** Without a `providerEnv` that is encrypted, which only Pulumi can read. */
  read(): RawSettings {
    const { providerEnv, ...rest } = this.stored();
    return providerEnv === undefined || this.hasEncryptedEnv() ? rest : { ...rest, providerEnv };
  }

  hasEncryptedEnv(): boolean {
    return /\{"secure":"/.test(JSON.stringify(this.stored().providerEnv ?? null));
  }

  /** For `destroy`: a mistake in the file must not keep a stack alive. */
  readLeniently(): RawSettings {
    try {
      return this.read();
    } catch {
      return {};
    }
  }

  /** Whether the stack has objects in a cluster of the user's, of which only Pulumi's state knows. */
  reachesOut(): boolean {
    return Boolean(this.readLeniently().hollowCluster);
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
    this.replace(document.toString());
  }

  replace(text: string): void {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    replaceUserFile(this.path, text, 0o600);
  }

  private stored(): RawSettings {
    const content = this.document().toJS() as { config?: RawSettings } | null;
    return { ...presetOf(this.stack), ...settingsIn(content?.config ?? {}) };
  }

  private document(): Document {
    const text = existsSync(this.path) ? readUserFile(this.path, maxFileMiB) : "";
    const [document = new Document(), ...more] = parseDocuments(text, this.path).filter(
      (each) => each.toJS() !== null,
    );
    if (more.length > 0)
      throw badInput(`${this.path} has several documents, and Pulumi reads one. Join them.`);
    const content = document.toJS() as Record<string, unknown> | null;
    const stray = Object.keys(isMap(document.contents) ? (content ?? {}) : {}).find(
      (key) => !pulumisKeys.includes(key),
    );
    if (stray || (content && !isMap(document.contents))) {
      throw badInput(
        `${this.path} has ${stray ? `the key ${stray}` : "no keys"} at its top. Put each setting below \`config:\`.`,
      );
    }
    return document;
  }
}
