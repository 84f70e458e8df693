// Keeps one `pkgc lsp` running for the window.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { messageOf, run, Unavailable, workingFolder } from "./pkgc";
import { language, pathSetting, pkgcPath } from "./settings";

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that two quick restarts leave one process. */
  private turn = Promise.resolve();

  constructor(private readonly log: vscode.LogOutputChannel) {}

  restart(): Promise<void> {
    this.turn = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => void this.complain(error));
    return this.turn;
  }

  stop(): Promise<void> {
    this.turn = this.turn
      .then(() => {
        const client = this.client;
        this.client = undefined;
        return client?.dispose();
      })
      .catch((error: unknown) => this.log.warn(`pkgc did not stop in good order: ${messageOf(error)}`));
    return this.turn;
  }

  private async start(): Promise<void> {
    const command = pkgcPath();
    // The client's own report of a missing program names neither the cause nor the remedy.
    await run(command, ["lsp", "--help"]);
    this.client = new LanguageClient(
      language,
      "pkgflow",
      { command, args: ["lsp"], options: { cwd: workingFolder } },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language })),
        outputChannel: this.log,
      },
    );
    await this.client.start();
  }

  private async complain(error: unknown): Promise<void> {
    const message = error instanceof Unavailable ? error.message : `"pkgc lsp" did not start: ${messageOf(error)}`;
    this.log.error(message);
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", pathSetting);
    }
  }
}
