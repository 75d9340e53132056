import { certificate } from "./certificate.ts";
import { daemon } from "./daemon.ts";
import { file } from "./file.ts";
import { folder } from "./folder.ts";
import { imageContext } from "./image-context.ts";
import { kindClaim } from "./kind-claim.ts";
import { port } from "./port.ts";
import { program } from "./program.ts";
import { stage } from "./stage.ts";

/** Each key is a resource type, `rig:index:<key>`. */
export const handlers = {
  Certificate: certificate,
  Daemon: daemon,
  File: file,
  Folder: folder,
  ImageContext: imageContext,
  KindClaim: kindClaim,
  Port: port,
  Program: program,
  Stage: stage,
};
