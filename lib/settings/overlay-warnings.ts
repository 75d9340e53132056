import semver from "semver";
import { meets } from "../kubernetes/selectors.ts";
import { nodeLabelsOf } from "../kubernetes/shapes.ts";
import type { Subject } from "../stack/description.ts";
import type { Overlay } from "./overlay.ts";
import type { Settings } from "./schema.ts";
import type { Shape } from "./shape.ts";

export const firstCoreWithOverlays = "v1.7.0";

/** A sentence for each reason why an overlay would change nothing. */
export function overlayWarnings(
  { overlays, shapes }: Pick<Settings, "overlays" | "shapes">,
  { karpenterVersion: core, featureGates }: Subject,
): string[] {
  if (overlays.length === 0) return [];
  const unread =
    semver.valid(core) && semver.lt(core, firstCoreWithOverlays)
      ? `The provider's core, ${core}, cannot read overlays: that needs ${firstCoreWithOverlays}. They change nothing.`
      : featureGates?.NodeOverlay
        ? []
        : "The provider reads no overlay while its gate is off. Give --feature-gates NodeOverlay=true.";
  const unmatched = overlays
    .filter((overlay) => !shapes.some((shape) => mayMatch(overlay, shape)))
    .map(({ name }) => `The overlay ${name} matches no shape. Check its requirements.`);
  return [unread, unmatched].flat();
}

/** A label that the shape lacks may come from a NodePool. */
function mayMatch({ requirements }: Overlay, shape: Shape): boolean {
  const labels = nodeLabelsOf(shape);
  return requirements.every((each) => !(each.key in labels) || meets(labels, each));
}
