package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// reader lists exported names from syntax alone. It leaves out the names of parameters and the
// values of constants, which may change.
type reader struct {
	tree fs.FS
	list list
}

func (r reader) visit(folder string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.IsDir() || folder == "." {
		return err
	}
	if name := entry.Name(); name[0] == '.' || slices.Contains([]string{"internal", "testdata", "node_modules"}, name) {
		return fs.SkipDir
	}
	files, err := r.parse(folder)
	if err != nil {
		return err
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			if err := r.declaration(folder+".", files, file, decl); err != nil {
				return err
			}
		}
	}
	return nil
}

// parse returns the files of a folder that another package can import.
func (r reader) parse(folder string) (files []*ast.File, _ error) {
	names, err := fs.Glob(r.tree, folder+"/*.go")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		text, err := fs.ReadFile(r.tree, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		if file.Name.Name != "main" {
			files = append(files, file)
		}
	}
	return files, err
}

func (r reader) add(prefix string, name *ast.Ident, declaration string) {
	if name.IsExported() {
		r.list[prefix+name.Name] = strings.TrimSpace(declaration)
	}
}

func (r reader) declaration(prefix string, files []*ast.File, file *ast.File, decl ast.Decl) error {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			r.add(prefix, decl.Name, "func"+typeParameters(decl.Type.TypeParams)+signature(decl.Type))
		}
	case *ast.GenDecl:
		var valueType ast.Expr // a constant without a value has that of the one above
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				if spec.Type != nil || spec.Values != nil {
					valueType = spec.Type
				}
				for _, name := range spec.Names {
					r.add(prefix, name, decl.Tok.String()+" "+spell(valueType))
				}
			case *ast.TypeSpec:
				if err := r.namedType(prefix, files, file, spec); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r reader) namedType(prefix string, files []*ast.File, file *ast.File, spec *ast.TypeSpec) (err error) {
	if !spec.Name.IsExported() {
		return nil
	}
	name, shape := spec.Name.Name, shapeOf(spec)
	// An alias makes the members of an internal type public, wherever that lives.
	if target, ok := spec.Type.(*ast.SelectorExpr); ok && spec.Assign.IsValid() {
		for _, imported := range file.Imports {
			folder := strings.TrimPrefix(strings.Trim(imported.Path.Value, `"`), "pkgflow/")
			if path.Base(folder) == spell(target.X) && strings.Contains(folder, "/internal/") {
				files, err = r.parse(folder)
				name = target.Sel.Name
				if hidden := findType(files, name); hidden != nil {
					shape = shapeOf(hidden)
				}
			}
		}
	}
	r.add(prefix, spec.Name, "type"+typeParameters(spec.TypeParams)+" "+shape)
	r.members(prefix+spec.Name.Name+".", files, name)
	return err
}

// members adds the fields and the methods of a type, with those of the unexported types that it embeds.
func (r reader) members(prefix string, files []*ast.File, typeName string) {
	var fields []*ast.Field
	kind := "field "
	if spec := findType(files, typeName); spec != nil {
		switch t := spec.Type.(type) {
		case *ast.StructType:
			fields = t.Fields.List
		case *ast.InterfaceType:
			fields, kind = t.Methods.List, "method "
		}
	}
	for _, field := range fields {
		for _, name := range field.Names {
			r.add(prefix, name, kind+spell(field.Type))
		}
		if field.Names != nil {
			continue
		}
		if embedded := baseName(field.Type); embedded.IsExported() {
			r.add(prefix, embedded, "embedded "+spell(field.Type))
		} else {
			r.members(prefix, files, embedded.Name)
		}
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil && baseName(f.Recv.List[0].Type).Name == typeName {
				receiver := "method "
				if _, pointer := f.Recv.List[0].Type.(*ast.StarExpr); pointer {
					receiver = "pointer method "
				}
				r.add(prefix, f.Name, receiver+spell(f.Type))
			}
		}
	}
}

func findType(files []*ast.File, name string) *ast.TypeSpec {
	for _, file := range files {
		for _, decl := range file.Decls {
			group, ok := decl.(*ast.GenDecl)
			for i := 0; ok && i < len(group.Specs); i++ {
				if spec, ok := group.Specs[i].(*ast.TypeSpec); ok && spec.Name.Name == name {
					return spec
				}
			}
		}
	}
	return nil
}

// baseName returns T for *T, T[P] or p.T.
func baseName(t ast.Expr) *ast.Ident {
	name, _, _ := strings.Cut(spell(t), "[")
	return ast.NewIdent(name[strings.LastIndexAny(name, "*.")+1:])
}

func shapeOf(spec *ast.TypeSpec) string {
	switch spec.Type.(type) {
	case *ast.StructType:
		return "struct"
	case *ast.InterfaceType:
		return "interface"
	}
	if spec.Assign.IsValid() {
		return "= " + spell(spec.Type)
	}
	return spell(spec.Type)
}

func typeParameters(parameters *ast.FieldList) string {
	if parameters == nil {
		return ""
	}
	var spelled []string
	for _, field := range parameters.List {
		for _, name := range field.Names {
			spelled = append(spelled, name.Name+" "+spell(field.Type))
		}
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

func signature(f *ast.FuncType) string { return strings.TrimPrefix(spell(f), "func") }

// spell writes a type, after it has taken the names out of its parameters and results.
func spell(t ast.Expr) string {
	if t == nil {
		return ""
	}
	ast.Inspect(t, func(node ast.Node) bool {
		if f, ok := node.(*ast.FuncType); ok {
			f.Params, f.Results = unnamed(f.Params), unnamed(f.Results)
		}
		return true
	})
	return types.ExprString(t)
}

func unnamed(fields *ast.FieldList) *ast.FieldList {
	if fields == nil {
		return nil
	}
	bare := &ast.FieldList{}
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			bare.List = append(bare.List, &ast.Field{Type: field.Type})
		}
	}
	return bare
}
