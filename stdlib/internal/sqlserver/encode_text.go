package sqlserver

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"pkgflow/runtime/vec"
)

const utf8CodePage = 65001

// codePages are all that SQL Server's collations use, apart from UTF-8.
var codePages = map[int]encoding.Encoding{
	437: charmap.CodePage437, 850: charmap.CodePage850, 874: charmap.Windows874,
	932: japanese.ShiftJIS, 936: simplifiedchinese.GBK, 949: korean.EUCKR, 950: traditionalchinese.Big5,
	1250: charmap.Windows1250, 1251: charmap.Windows1251, 1252: charmap.Windows1252, 1253: charmap.Windows1253,
	1254: charmap.Windows1254, 1255: charmap.Windows1255, 1256: charmap.Windows1256, 1257: charmap.Windows1257, 1258: charmap.Windows1258,
}

// textEncoder gives the bytes that travel, since the driver would send UTF-8 to any code page.
func textEncoder(c column, sentAs string) (encoder, error) {
	page := codePages[c.codePage]
	switch {
	case c.isUTF16():
		return func(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
			cell := b.addUTF16(v.Strs[i])
			return cell, c.checkSize(len(cell), 2, "UTF-16 units")
		}, nil
	case c.codePage == utf8CodePage:
		// The driver does not announce UTF-8, so the server may present such a column as nvarchar.
		add := (*bulk).addBytes
		if strings.HasPrefix(sentAs, "N") {
			add = (*bulk).addUTF16
		}
		return func(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
			return add(b, v.Strs[i]), c.checkSize(len(v.Strs[i]), 1, "bytes in UTF-8")
		}, nil
	case page == nil:
		return nil, fmt.Errorf("column %s has the collation %s, whose code page %d is not known; make the column nvarchar", c.Name, c.collation, c.codePage)
	}
	// The driver's INSERT BULK has no COLLATE, so the server may read the bytes in either code page.
	var foreign *misfit
	if c.databaseCodePage != 0 && c.databaseCodePage != c.codePage {
		foreign = &misfit{vec.CodeEncoding, fmt.Sprintf("its code page %d is not the database's %d, so only ASCII is sure to arrive unchanged; "+
			"load an nvarchar column, and insert from that in an sql task", c.codePage, c.databaseCodePage)}
	}
	units := fmt.Sprintf("bytes in code page %d", c.codePage)
	return func(b *bulk, v *vec.Vector, i int32) (any, *misfit) {
		text := v.Strs[i]
		if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
			if foreign != nil {
				return nil, foreign
			}
			var err error
			if text, err = page.NewEncoder().String(text); err != nil {
				return nil, c.lacksCharacter(page, v.Strs[i])
			}
		}
		return b.addBytes(text), c.checkSize(len(text), 1, units)
	}, nil
}

func (c *column) lacksCharacter(page encoding.Encoding, text string) *misfit {
	lacking, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool {
		_, err := page.NewEncoder().String(string(r))
		return err == nil
	}))
	return &misfit{vec.CodeEncoding, fmt.Sprintf("code page %d of its collation %s has no %#U; replace the character, or make the column nvarchar", c.codePage, c.collation, lacking)}
}

func (b *bulk) addBytes(text string) []byte {
	b.bytes = append(b.bytes, text...)
	return b.bytes[len(b.bytes)-len(text):]
}

func (b *bulk) addUTF16(text string) []byte {
	start := len(b.bytes)
	for _, r := range text {
		if r > 0xFFFF {
			var first rune
			first, r = utf16.EncodeRune(r)
			b.bytes = binary.LittleEndian.AppendUint16(b.bytes, uint16(first))
		}
		b.bytes = binary.LittleEndian.AppendUint16(b.bytes, uint16(r))
	}
	return b.bytes[start:]
}
