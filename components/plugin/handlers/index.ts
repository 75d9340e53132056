/**
 * Each key is a resource type, `rig:index:<key>`. Pulumi starts the plugin twice in an update, so
 * a handler loads only when it is needed.
 */
export const handlers = {
  BinaryCopy: async () => (await import("./binary-copy.ts")).binaryCopy,
  Certificate: async () => (await import("./certificate.ts")).certificate,
  Daemon: async () => (await import("./daemon.ts")).daemon,
  File: async () => (await import("./file.ts")).file,
  Folder: async () => (await import("./folder.ts")).folder,
  ImageContext: async () => (await import("./image-context.ts")).imageContext,
  KindClaim: async () => (await import("./kind-claim.ts")).kindClaim,
  Port: async () => (await import("./port.ts")).port,
  Program: async () => (await import("./program.ts")).program,
  ReportReset: async () => (await import("./report-reset.ts")).reportReset,
  Stage: async () => (await import("./stage.ts")).stage,
};
