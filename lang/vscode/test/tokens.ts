// Cuts text into tokens with the engine that VS Code uses.

import { readFileSync } from "node:fs";
import * as path from "node:path";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";

export const extensionFolder = path.resolve(__dirname, "../../..");

export interface Token {
  text: string;
  /** From the outermost to the innermost, without source.pkgflow. */
  scopes: string[];
}

export interface Highlighted {
  lines: Token[][];
  /** Whether every string, comment and statement has ended. */
  closed: boolean;
}

async function load(): Promise<textmate.IGrammar> {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const file = path.join(extensionFolder, "grammar.json");
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(readFileSync(file, "utf8"), file),
  });
  const grammar = await registry.loadGrammar("source.pkgflow");
  if (!grammar) {
    throw new Error(`${file} has no grammar`);
  }
  return grammar;
}

const loaded = load();

export async function highlight(text: string): Promise<Highlighted> {
  const grammar = await loaded;
  let state = textmate.INITIAL;
  const lines = text.split("\n").map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .map((token) => ({ text: line.slice(token.startIndex, token.endIndex).trim(), scopes: token.scopes.slice(1) }))
      .filter((token) => token.text !== "");
  });
  return { lines, closed: state.depth === 1 };
}
