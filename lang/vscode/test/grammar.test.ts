import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { extensionFolder, highlight, type Token } from "./tokens";

const root = path.resolve(extensionFolder, "../..");
const read = (file: string): string => readFileSync(path.join(root, file), "utf8");
const innermost = (token: Token | undefined): string => token?.scopes.at(-1) ?? "nothing";
const keywordScope = /^(storage\.type|keyword\.control(\.import)?)\.pkgflow$/;

/** Each case is a text, and how the innermost scope of some of its tokens starts. */
const cases: [string, Record<string, string>][] = [
  ["source größe: csv { path = inbox }", { source: "storage.type", größe: "entity.name", csv: "support.class", path: "support.variable.property" }],
  ["param xs: list<decimal(9,2)?> = [1e3]", { xs: "variable.other.declared", decimal: "support.type", 9: "constant.numeric", "1e3": "constant.numeric" }],
  ["var sales: list<Sale> // none", { Sale: "entity.name.type", "// none": "comment" }],
  ['column "Order ID": date { format = 1 }', { '"Order ID"': "variable.other.declared", date: "support.type", format: "support.variable.property" }],
  ["func f(a: int,\n  b: Sale): bool = g(null)", { f: "entity.name.function", b: "variable.parameter", bool: "support.type", g: "support.function", null: "constant.language" }],
  ["foreach each: file in 1..9 {", { file: "variable.other.declared", in: "keyword.operator", "..": "keyword.operator", 9: "constant.numeric" }],
  ["after a.failure when system.step != x2", { failure: "support.constant", when: "keyword.control", system: "variable.language", x2: "variable.other" }],
  ["replace night/load: rows { values = [] }", { replace: "keyword.control", "night/load": "entity.name", rows: "support.class" }],
  ['url = "http://host\\n" + b', { "http://host": "string.quoted", "\\n": "constant.character.escape", b: "variable.other" }],

  // Keywords are ordinary names elsewhere.
  ["from = 1\ncolumn task: int", { from: "support.variable.property", task: "variable.other.declared" }],
  ["where = a and\n  input in xs or\n  source > date", { input: "variable.other", source: "variable.other", date: "variable.other" }],

  // SQL
  ["query = `SELECT t.key, max(a)::int\nfrom t where b = :event.code`", { SELECT: "keyword.other.sql", ".key": "meta.name", max: "support.function.sql", int: "storage.type.sql", from: "keyword.other.sql", ":event.code": "variable.parameter" }],
  ["query = `select ':a', ``b`` -- :c`\ntask t: log", { ":a": "string.quoted.single.sql", "``": "constant.character.escape", ":c": "comment.line", task: "storage.type" }],
  ["query = // why\n  `delete from ` + quoteName(c, t) +\n  ` where x`\npath = `select`", { delete: "keyword.other.sql", quoteName: "support.function.pkgflow", where: "keyword.other.sql", select: "string.quoted.other" }],
  ["task t: sql { query = `drop table x` }\nvar v: int", { drop: "keyword.other.sql", var: "storage.type" }],

  // What is left open does not take the rest of the file with it.
  ["query = `select 'a`\nvar v: int", { var: "storage.type" }],
  ["query = `select /* a`\nvar v: int", { var: "storage.type" }],
  ['path = "a\nvar v: int', { var: "storage.type" }],
  ["func f(\nvar v: int", { var: "storage.type" }],
];

test("tokens have their scopes", async () => {
  for (const [text, expected] of cases) {
    const { lines, closed } = await highlight(text);
    assert.ok(closed, `${text}\nis left open`);
    for (const [word, scope] of Object.entries(expected)) {
      const found = innermost(lines.flat().find((token) => token.text === word));
      assert.ok(found.startsWith(scope), `${text}\n${word} is ${found}, not ${scope}`);
    }
  }
});

test("SQL is embedded, and its backticks are not", async () => {
  const { lines } = await highlight("query = `select a` + b");
  const embedded = lines.flat().filter((token) => token.scopes.includes("meta.embedded.block.sql"));
  assert.deepEqual(embedded.map((token) => token.text), ["select", "a"]);
});

test("every keyword of the parser is highlighted", async () => {
  const keywords = [...read("lang/syntax/tree.go").matchAll(/Keyword = "(\w+)"/g)]
    .map((match) => match[1])
    .filter((word) => word !== "property" && word !== "unknown");
  assert.ok(keywords.includes("dataflow"));
  for (const keyword of keywords) {
    const { lines } = await highlight(keyword === "import" ? 'import "a.pkg"' : `${keyword} name`);
    assert.match(innermost(lines[0]?.[0]), keywordScope, keyword);
  }
});

test("each statement of the examples and the manual starts with a keyword or a property", async () => {
  const below = (folder: string, ending: string): string[] =>
    readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(ending))
      .map((file) => read(path.join(folder, file)));
  const blocks = below("docs", ".md").flatMap((page) => [...page.matchAll(/^```pkg.*\n([^]*?)^```$/gm)].map((match) => match[1] ?? ""));
  const examples = [...below("packages", ".pkg"), ...blocks];
  assert.ok(examples.length > 50);

  for (const text of examples) {
    const { lines, closed } = await highlight(text);
    assert.ok(closed, `${text}\nis left open`);
    let backticks = 0;
    text.split("\n").forEach((line, i) => {
      const scope = innermost(lines[i]?.[0]);
      if (backticks % 2 === 0 && /^\s*\w+ = /.test(line)) {
        assert.equal(scope, "support.variable.property.pkgflow", line);
      } else if (backticks % 2 === 0 && /^\s*\w+ \w+(:| \{| =|$)/.test(line)) {
        assert.match(scope, keywordScope, line);
      }
      backticks += /^\s*\/\//.test(line) ? 0 : line.split("`").length - 1;
    });
  }
});
