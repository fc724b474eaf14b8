package assocmem_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

// declarations holds the struct types and the methods of one package.
type declarations struct {
	structs map[string]*ast.StructType
	methods map[string]*ast.FuncDecl // by "Type.Method"
}

func parsePublicPackages(t *testing.T) map[string]declarations {
	packages := map[string]declarations{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"internal", "examples", "testdata", ".git"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			packages[path] = declarations{map[string]*ast.StructType{}, map[string]*ast.FuncDecl{}}
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			packages[filepath.Dir(path)].add(check.Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

func (d declarations) add(file *ast.File) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			if fields, ok := node.Type.(*ast.StructType); ok && node.Name.IsExported() {
				d.structs[node.Name.Name] = fields
			}
		case *ast.FuncDecl:
			if node.Recv != nil {
				d.methods[elementName(node.Recv.List[0].Type)+"."+node.Name.Name] = node
			}
		}
	}
}

// elementName returns the name of a type without its leading * and [].
func elementName(expression ast.Expr) string {
	return strings.TrimLeft(types.ExprString(expression), "*[]")
}

var droppedByStandardLibrary = regexp.MustCompile(`^(mat\.|complex)`)

// listResultTypes returns the types that need JSON methods: each that a Solve returns, and each other
// struct that is no problem and holds a matrix, a complex number or an embedded marshaler.
func (d declarations) listResultTypes() []string {
	results := map[string]bool{}
	for name, fields := range d.structs {
		if solve := d.methods[name+".Solve"]; solve != nil {
			results[elementName(solve.Type.Results.List[0].Type)] = true
			continue
		}
		for _, field := range fields.Fields.List {
			fieldType := elementName(field.Type)
			if field.Names == nil && d.methods[fieldType+".MarshalJSON"] != nil ||
				field.Names != nil && field.Names[0].IsExported() && droppedByStandardLibrary.MatchString(fieldType) {
				results[name] = true
			}
		}
	}
	// The result types of other packages are checked there. A matrix is stored as a patterns.Set.
	maps.DeleteFunc(results, func(name string, _ bool) bool { return d.structs[name] == nil })
	return slices.Sorted(maps.Keys(results))
}

// dropsUnexportedFields reports whether a type has unexported fields and encodes only its receiver.
func (d declarations) dropsUnexportedFields(name string) bool {
	isUnexported := func(field *ast.Field) bool { return field.Names != nil && !field.Names[0].IsExported() }
	marshal := d.methods[name+".MarshalJSON"]
	if !slices.ContainsFunc(d.structs[name].Fields.List, isUnexported) || len(marshal.Recv.List[0].Names) == 0 {
		return false
	}
	result, ok := marshal.Body.List[0].(*ast.ReturnStmt)
	return ok && types.ExprString(result.Results[0]) == "jsoncodec.Marshal("+marshal.Recv.List[0].Names[0].Name+")"
}

func TestEveryResultTypeHasJSONMethods(t *testing.T) {
	count := 0
	for directory, d := range parsePublicPackages(t) {
		for _, name := range d.listResultTypes() {
			count++
			switch {
			case directory == "mhn" && name == "Tree": // It has a versioned format, tested in its package.
			case directory == "dam" && name == "Couplings": // It is an input of a simulation, and holds a function.
			case d.methods[name+".MarshalJSON"] == nil || d.methods[name+".UnmarshalJSON"] == nil:
				t.Errorf("%s: %s does not declare MarshalJSON and UnmarshalJSON; see internal/jsoncodec", directory, name)
			case d.dropsUnexportedFields(name):
				t.Errorf("%s: %s.MarshalJSON drops the unexported fields; see jsoncodec.UnmarshalAs", directory, name)
			}
		}
	}
	if count < 50 {
		t.Errorf("found %d result types, expected at least 50", count)
	}
}
