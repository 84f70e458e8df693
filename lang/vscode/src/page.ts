// The HTML of the graph preview.

import { createHash } from "node:crypto";

const style = `
  body { padding: 8px }
  img { display: block; box-sizing: border-box; max-width: 100%; margin-top: 8px; padding: 8px; background: white }
  #actual:checked ~ img { max-width: none }
  pre { white-space: pre-wrap; color: var(--vscode-errorForeground); font-family: var(--vscode-editor-font-family) }
  .stale { opacity: 0.4 }
`;

const policy = `default-src 'none'; img-src data:; style-src 'sha256-${createHash("sha256").update(style).digest("base64")}'`;

/** page shows the last picture that could be drawn, below the reason why there is no newer one. */
export function page(svg: string | undefined, problem?: string): string {
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<style>${style}</style>
</head>
<body>
${problem === undefined ? "" : `<pre role="alert">${escaped(problem)}</pre>`}
${svg === undefined ? "" : picture(svg, problem !== undefined)}
</body>
</html>`;
}

// As an image, an SVG can run no script and load nothing, whatever a package's text put into it.
function picture(svg: string, stale: boolean): string {
  return `<input type="checkbox" id="actual"><label for="actual">Actual size</label>
<img${stale ? ' class="stale"' : ""} alt="The package's steps and dataflows" src="data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}">`;
}

function escaped(text: string): string {
  return text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
