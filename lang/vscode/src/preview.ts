// Shows `pkgc graph` beside a package, in one panel for each file.

import * as path from "node:path";
import * as vscode from "vscode";
import { page } from "./page";
import { messageOf, run } from "./pkgc";
import { pkgcPath } from "./settings";

class Preview {
  readonly panel: vscode.WebviewPanel;
  private svg: string | undefined;
  private drawing = new AbortController();

  constructor(private readonly file: string) {
    this.panel = vscode.window.createWebviewPanel(
      "pkgflow.graph",
      `Graph of ${path.basename(file)}`,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: false, localResourceRoots: [] },
    );
    this.panel.onDidDispose(() => this.drawing.abort());
  }

  async draw(): Promise<void> {
    this.drawing.abort();
    this.drawing = new AbortController();
    const { signal } = this.drawing;
    let problem: string | undefined;
    try {
      this.svg = await run(pkgcPath(), ["graph", this.file, "--format", "svg"], signal);
    } catch (error) {
      problem = messageOf(error);
    }
    if (!signal.aborted) {
      this.panel.webview.html = page(this.svg, problem);
    }
  }
}

export class Previews implements vscode.Disposable {
  private readonly open = new Map<string, Preview>();

  async show(uri: vscode.Uri | undefined): Promise<void> {
    if (uri?.scheme !== "file") {
      void vscode.window.showErrorMessage("A graph is drawn from a .pkg file on disk. Open one, or save this one first.");
      return;
    }
    const file = uri.fsPath;
    let preview = this.open.get(file);
    if (preview) {
      preview.panel.reveal(undefined, true);
    } else {
      preview = new Preview(file);
      preview.panel.onDidDispose(() => this.open.delete(file));
      this.open.set(file, preview);
    }
    await preview.draw();
  }

  /** refresh draws them all, since a saved file may be a library or a child of any. */
  refresh(): void {
    for (const preview of this.open.values()) {
      void preview.draw();
    }
  }

  dispose(): void {
    for (const preview of this.open.values()) {
      preview.panel.dispose();
    }
  }
}
