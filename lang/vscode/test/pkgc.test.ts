import assert from "node:assert/strict";
import { homedir } from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { page } from "../src/page";
import { locate, run, Unavailable } from "../src/pkgc";

test("only a trusted workspace is searched for pkgc", () => {
  const folder = path.resolve("project");
  assert.equal(locate("bin/pkgc", { folder, trusted: true }), path.join(folder, "bin/pkgc"));
  assert.throws(() => locate("./pkgc", { folder, trusted: false }), /needs a trusted workspace/);
  assert.throws(() => locate("bin/pkgc", { folder: undefined, trusted: true }), Unavailable);
  assert.equal(locate(" ", { folder, trusted: false }), "pkgc");
  assert.equal(locate("~/go/bin/pkgc", { folder, trusted: false }), path.join(homedir(), "go/bin/pkgc"));
});

test("a program that cannot start is named, with the remedy", async () => {
  await assert.rejects(run("no-such-pkgc", []), /"no-such-pkgc" was not found on PATH.*pkgflow\.pkgcPath/);
  await assert.rejects(run(__dirname, []), Unavailable);
});

test("a program's output is the result, or else the error", async () => {
  assert.equal(await run(process.execPath, ["-p", "process.argv[1]", "größe $x"]), "größe $x\n");
  await assert.rejects(run(process.execPath, ["-e", "console.error('a.pkg:1:1: error'); process.exit(1)"]), { message: "a.pkg:1:1: error" });
});

test("neither a picture nor a diagnostic becomes markup of the preview", () => {
  const svg = "<svg><text>größe</text></svg>";
  const html = page(svg, "var v: list<int> & more");
  assert.match(html, /content="default-src 'none'; img-src data:; style-src 'sha256-[^']+'"/);
  assert.ok(html.includes("list&#60;int&#62; &#38; more"));
  assert.ok(!html.includes("<svg"));
  assert.equal(Buffer.from(/base64,([^"]*)/.exec(html)?.[1] ?? "", "base64").toString(), svg);
});
