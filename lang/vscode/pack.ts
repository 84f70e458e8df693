// Writes the .vsix file that its argument names: a zip of package.json, its "files" and two manifests.
// vsce does the same, but brings some 300 packages.

import { readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import extension from "./package.json";

const target = process.argv[2];
if (target === undefined) {
  throw new Error("usage: pack FILE.vsix");
}

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const manifest = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${extension.name}" Version="${extension.version}" Publisher="${extension.publisher}"/>
    <DisplayName>${escaped(extension.displayName)}</DisplayName>
    <Description>${escaped(extension.description)}</Description>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="${escaped(extension.engines.vscode)}"/>
    </Properties>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
`;

const contentTypes = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
`;

writeFileSync(
  target,
  zipSync({
    "extension.vsixmanifest": Buffer.from(manifest),
    "[Content_Types].xml": Buffer.from(contentTypes),
    ...Object.fromEntries(["package.json", ...extension.files].map((file) => [`extension/${file}`, readFileSync(file)])),
  }),
);
