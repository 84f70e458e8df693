package excel

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// workbook is what it takes to read the cells of any sheet.
type workbook struct {
	shown    string
	archive  *zip.Reader
	sheets   []sheetEntry
	from1904 bool
	// dated tells, for each style, whether it shows a number as a date or a time.
	dated  []bool
	shared sharedStrings
}

type sheetEntry struct {
	name, part string
	hidden     bool
}

// relation is a link from one part to another.
type relation struct{ id, kind, part string }

func (w *workbook) damaged(place string, cause error) error {
	if _, coded := errors.AsType[*plugin.Error](cause); coded || cause == nil {
		return cause
	}
	return plugin.Errorf(vec.CodeMalformed, "%s: the workbook is damaged in %s: %w; get a new copy, or save it again from Excel", w.shown, place, cause)
}

// notAnArchive says what a file is instead.
func (w *workbook) notAnArchive(in io.ReaderAt, size int64) error {
	const probe = 1 << 20
	top, _ := io.ReadAll(io.NewSectionReader(in, 0, probe))
	end, _ := io.ReadAll(io.NewSectionReader(in, max(0, size-probe), probe))
	encrypted := []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k")
	what := "this is not an .xlsx workbook; read it with the source for its format"
	switch compound := bytes.HasPrefix(top, []byte("\xd0\xcf\x11\xe0")); {
	case size == 0:
		what = "the file is empty; get a new copy"
	case compound && (bytes.Contains(top, encrypted) || bytes.Contains(end, encrypted)):
		what = "the workbook is encrypted; save it without a password"
	case compound:
		what = "this is a workbook in the old .xls format; save it as .xlsx"
	case bytes.HasPrefix(top, []byte("PK")):
		what = "the workbook is damaged or cut short; get a new copy"
	case bytes.HasPrefix(bytes.TrimLeft(top, "\ufeff \r\n\t"), []byte("<")):
		what = "this is HTML or XML, and not an .xlsx workbook; open it in Excel and save it as .xlsx"
	case bytes.IndexByte(top, 0) < 0 || bytes.HasPrefix(top, []byte("\xff\xfe")):
		what = "this is text, such as CSV, and not an .xlsx workbook; read it with a csv source"
	}
	return plugin.Errorf(codeFile, "%s: %s", w.shown, what)
}

func (w *workbook) load(in io.ReaderAt, size int64) (err error) {
	if w.archive, err = zip.NewReader(in, size); err != nil {
		return w.notAnArchive(in, size)
	}
	var main string
	if w.entry("_rels/.rels") != nil {
		links, err := w.relations("")
		if err != nil {
			return err
		}
		main = partOf(links, "officeDocument")
	}
	if strings.HasSuffix(main, ".bin") {
		return plugin.Errorf(codeFile, "%s: this is a binary workbook (.xlsb); save it as .xlsx", w.shown)
	}
	if main == "" {
		return plugin.Errorf(codeFile, "%s: this is a zip archive or an .ods file, and not an .xlsx workbook; unpack it, or save it as .xlsx", w.shown)
	}
	links, err := w.relations(main)
	if err != nil {
		return err
	}
	if err := w.readSheetList(main, links); err != nil {
		return err
	}
	if err := w.readStyles(partOf(links, "styles")); err != nil {
		return err
	}
	var text []byte
	return w.walk(partOf(links, "sharedStrings"), func(p *part, e xml.StartElement) (err error) {
		if e.Name.Local != "si" {
			return nil
		}
		if text, err = p.richText(text[:0]); err != nil {
			return err
		}
		return w.shared.add(unescape(vec.View(text)))
	})
}

func (w *workbook) entry(name string) *zip.File {
	for _, f := range w.archive.File {
		if strings.EqualFold(strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "/"), name) {
			return f
		}
	}
	return nil
}

// open starts a part. The archive's reader holds it to its stated size.
func (w *workbook) open(name string) (*part, error) {
	f := w.entry(name)
	if f == nil {
		return nil, errors.New("the part is missing")
	}
	if f.UncompressedSize64 > largePart && f.UncompressedSize64/maxRatio > f.CompressedSize64 {
		return nil, plugin.Errorf(codeFile, "%s: %s unpacks to %d MiB, over %d times its size, as a zip bomb does; if the workbook is real, save the sheet as CSV",
			w.shown, name, f.UncompressedSize64>>20, maxRatio)
	}
	in, err := f.Open()
	if err != nil {
		return nil, err
	}
	return newPart(in), nil
}

// walk visits the elements in the root of a part, unless it has no name.
func (w *workbook) walk(name string, visit func(*part, xml.StartElement) error) error {
	if name == "" {
		return nil
	}
	p, err := w.open(name)
	if err != nil {
		return w.damaged(name, err)
	}
	defer p.Close()
	return w.damaged(name, p.children(func(xml.StartElement) error {
		return p.children(func(e xml.StartElement) error { return visit(p, e) })
	}))
}

// maxListed bounds the links, the sheets and the styles of a workbook.
const maxListed = 1 << 18

var errLongList = fmt.Errorf("it lists more than %d items", maxListed)

func limitList(length int) error {
	if length > maxListed {
		return errLongList
	}
	return nil
}

func (w *workbook) relations(of string) (links []relation, err error) {
	folder, name := path.Split(of)
	err = w.walk(folder+"_rels/"+name+".rels", func(_ *part, e xml.StartElement) error {
		target, absolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		links = append(links, relation{attribute(e, "Id"), path.Base(attribute(e, "Type")), target})
		return limitList(len(links))
	})
	return links, err
}

func partOf(links []relation, kind string) string {
	for _, link := range links {
		if link.kind == kind {
			return link.part
		}
	}
	return ""
}

func (w *workbook) readSheetList(main string, links []relation) error {
	byID := map[string]relation{}
	for _, link := range links {
		byID[link.id] = link
	}
	return w.walk(main, func(p *part, e xml.StartElement) error {
		if flag := attribute(e, "date1904"); flag == "1" || flag == "true" {
			w.from1904 = true
		}
		if e.Name.Local != "sheets" {
			return nil
		}
		return p.children(func(e xml.StartElement) error {
			if link := byID[attribute(e, "id")]; link.kind != "chartsheet" {
				state := attribute(e, "state")
				w.sheets = append(w.sheets, sheetEntry{unescape(attribute(e, "name")), link.part, state != "" && state != "visible"})
			}
			return limitList(len(w.sheets))
		})
	})
}

// findSheet returns the sheet of a name or, without one, the first that is visible.
func (w *workbook) findSheet(name *string) (sheetEntry, error) {
	var names []string
	for _, s := range w.sheets {
		if name == nil && !s.hidden || name != nil && strings.EqualFold(s.name, *name) {
			return s, nil
		}
		names = append(names, s.name)
	}
	if name == nil {
		return sheetEntry{}, plugin.Errorf(codeFile, "%s: the file has no visible sheet; check that it is a workbook, or name a hidden one with `sheet`", w.shown)
	}
	return sheetEntry{}, plugin.Errorf(codeFile, "%s: there is no sheet %q; set `sheet` to one of %s", w.shown, *name, listNames(names))
}

func (w *workbook) readStyles(name string) error {
	custom := map[int]bool{}
	return w.walk(name, func(p *part, list xml.StartElement) error {
		return p.children(func(e xml.StartElement) error {
			id, _ := strconv.Atoi(attribute(e, "numFmtId")) // without one, it is 0: General
			switch list.Name.Local {
			case "numFmts":
				custom[id] = showsDate(attribute(e, "formatCode"))
			case "cellXfs":
				dated, isCustom := custom[id]
				w.dated = append(w.dated, dated || !isCustom && builtInDate(id))
			}
			return limitList(max(len(custom), len(w.dated)))
		})
	})
}

// builtInDate knows the number formats of ECMA-376, with those for East Asia and Thailand.
func builtInDate(id int) bool {
	return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
}

// decoration matches what a number format shows as it is, and its colours and conditions.
var decoration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`) })

func showsDate(code string) bool {
	code = strings.ToLower(code)
	return strings.Contains(code, "[h") || strings.ContainsAny(decoration().ReplaceAllString(code, ""), "ymdhs")
}
