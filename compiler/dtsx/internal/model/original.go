package model

import (
	"encoding/xml"
	"path"
	"slices"
	"strings"
)

// bookkeeping lists the attributes, elements and properties that say nothing of what an object does.
var bookkeeping = strings.Fields(`
	refId id lineageId DTSID externalMetadataColumnId synchronousInputId connectionManagerID description contactInfo TaskContact
	typeConverter UITypeEditor expressionType containsID state isArray version space ThreadHint
	cachedDataType cachedLength cachedCodepage cachedPrecision cachedScale
	BinaryItem BinaryCode BreakpointCollection Breakpoint MetadataChecksum MetadataChecksum140 MetadataShaChecksum externalMetadataColumns
	EncryptedData`)

// Original writes a node as XML for a person to read, without ids, compiled code and secrets.
func (n *Node) Original() string {
	var b strings.Builder
	n.write(&b, "")
	return strings.TrimSpace(b.String())
}

var attrEscaper = strings.NewReplacer(`"`, "&quot;")

func (n *Node) write(b *strings.Builder, indent string) {
	if n == nil || n.isBookkeeping() {
		return
	}
	b.WriteString(indent + "<" + n.Tag)
	for _, attr := range n.Attrs {
		if value := Mask(attr.Value); !isBookkeepingAttr(attr) && value != "" {
			if NamesSecret(attr.Name.Local) {
				value = "***"
			}
			b.WriteString(" " + attr.Name.Local + `="` + attrEscaper.Replace(value) + `"`)
		}
	}
	var inner strings.Builder
	for _, child := range n.Children {
		child.write(&inner, indent+"  ")
	}
	name, _ := n.Attr("Name")
	switch text := Mask(strings.TrimSpace(n.Text)); {
	case n.Is("Sensitive", false) || n.Is("Encrypted", false) || NamesSecret(name+n.Tag):
		b.WriteString(">***</" + n.Tag + ">\n")
	case inner.Len() > 0:
		b.WriteString(">\n" + inner.String() + indent + "</" + n.Tag + ">\n")
	case text != "":
		b.WriteString(">" + text + "</" + n.Tag + ">\n")
	default:
		b.WriteString("/>\n")
	}
}

func isBookkeepingAttr(attr xml.Attr) bool {
	return attr.Name.Space == "xmlns" || attr.Name.Local == "xmlns" || slices.Contains(bookkeeping, attr.Name.Local)
}

// isBookkeeping is also true of the files of a script's project that the designer generates.
func (n *Node) isBookkeeping() bool {
	name, _ := n.Attr("Name")
	if n.Tag == "ProjectItem" {
		name = strings.ToLower(name)
		return !slices.Contains([]string{".cs", ".vb", ".vsaitem"}, path.Ext(name)) || strings.HasPrefix(name, `properties\`) || strings.HasPrefix(name, `my project\`)
	}
	return slices.Contains(bookkeeping, n.Tag) || strings.EqualFold(n.Tag, "property") && slices.Contains(bookkeeping, name)
}
