import * as vscode from "vscode";
import { locate } from "./pkgc";

export const language = "pkgflow";
export const pathSetting = "pkgflow.pkgcPath";

/** In an untrusted workspace the editor hides that workspace's value: see restrictedConfigurations in package.json. */
export function pkgcPath(): string {
  return locate(vscode.workspace.getConfiguration().get<string>(pathSetting) ?? "", {
    folder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
    trusted: vscode.workspace.isTrusted,
  });
}
