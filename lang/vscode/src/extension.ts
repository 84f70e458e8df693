// The entry point, which VS Code calls when a .pkg file is opened.

import * as vscode from "vscode";
import { Previews } from "./preview";
import { Server } from "./server";
import { language, pathSetting } from "./settings";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("pkgflow", { log: true });
  const previews = new Previews();
  server = new Server(log);

  const restart = async (): Promise<void> => {
    previews.refresh();
    await server?.restart();
  };
  context.subscriptions.push(
    log,
    previews,
    vscode.commands.registerCommand("pkgflow.restartServer", restart),
    vscode.commands.registerCommand("pkgflow.showGraph", (uri?: vscode.Uri) =>
      previews.show(uri ?? vscode.window.activeTextEditor?.document.uri),
    ),
    vscode.workspace.onDidSaveTextDocument(({ languageId }) => {
      if (languageId === language || languageId === "sql") {
        previews.refresh();
      }
    }),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(pathSetting)) {
        await restart();
      }
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
