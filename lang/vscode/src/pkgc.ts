// Finds and runs the program pkgc. Nothing here needs the editor.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";

/** Workspace is what a relative path to pkgc depends on. */
export interface Workspace {
  folder: string | undefined;
  trusted: boolean;
}

/** Unavailable says that pkgc cannot be started, and what to do about it. */
export class Unavailable extends Error {}

/** Windows looks for a program in the working folder first, so that is never the workspace. */
export const workingFolder = __dirname;

const timeoutSeconds = 60;

/** locate turns the setting pkgflow.pkgcPath into a name on PATH or an absolute path. */
export function locate(setting: string, workspace: Workspace): string {
  const program = setting.trim() || "pkgc";
  if (/^~[\\/]/.test(program)) {
    return path.join(homedir(), program.slice(2));
  }
  if (path.isAbsolute(program) || path.basename(program) === program) {
    return program;
  }
  if (workspace.folder === undefined || !workspace.trusted) {
    throw new Unavailable(
      `pkgflow.pkgcPath is the relative path "${program}", which needs a trusted workspace. Open and trust one, or give an absolute path.`,
    );
  }
  return path.resolve(workspace.folder, program);
}

/** run returns what the program prints. If it fails, so does run, with the program's own words. */
export function run(program: string, args: string[], signal?: AbortSignal): Promise<string> {
  const options = { cwd: workingFolder, signal, timeout: timeoutSeconds * 1000, maxBuffer: 64 << 20 };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (error === null) {
        resolve(stdout);
      } else if (error.syscall?.startsWith("spawn")) {
        reject(unavailable(program, error.code));
      } else if (error.killed) {
        reject(new Error(`${program} did not answer within ${timeoutSeconds} seconds.`));
      } else {
        reject(new Error(typeof error.code === "number" ? (stderr + stdout).trim() || error.message : error.message));
      }
    });
  });
}

function unavailable(program: string, code: unknown): Unavailable {
  const place = path.isAbsolute(program) ? "" : " on PATH";
  const cause = code === "ENOENT" ? `was not found${place}` : `cannot be run (${String(code)})`;
  return new Unavailable(`The program "${program}" ${cause}. Install pkgc, or give its path in the setting pkgflow.pkgcPath.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
