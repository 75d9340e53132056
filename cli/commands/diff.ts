import { readSavedPreview, renderDiff } from "../pulumi/previews.ts";

export function diff(before: string, after: string): void {
  process.stdout.write(renderDiff(readSavedPreview(before), readSavedPreview(after)));
}
