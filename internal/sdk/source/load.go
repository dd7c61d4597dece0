// Package source finds a game's rules in its program's source, and writes a main package that has
// only those.
//
// A client cannot be the program itself, built another way: that would carry the server, its
// page and its secrets to every player. So [Load] type-checks the program, and
// [Program.Candidates] lists the expressions that may be its game. Each comes with just
// the declarations of package main that it needs, and the statements that set up what those use.
// To tell which they are, it follows names and calls through all of the game's own packages.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Lister runs "go list" with the arguments, in the program's module.
type Lister func(ctx context.Context, args ...string) (string, error)

// withExports also gives the compiler's own record of each dependency, which is in Go's cache from building this program.
func (list Lister) withExports(ctx context.Context, pkg string) (string, error) {
	return list(ctx, "-export", "-deps", "-json=ImportPath,Name,Dir,Export,GoFiles,CgoFiles,Deps,DepOnly,Module", "--", pkg)
}

// Program is a program's source, with types.
type Program struct {
	// Dir is the folder of its main package. A client's files must seem to be there, to import what it can.
	Dir string

	packages  map[string]listed
	positions *token.FileSet
	// units has the game's own packages by their paths, and files has all of theirs.
	units map[string]*unit
	files []*ast.File
	// main is nil if the program is the test of another kind of package. There are then no units.
	main *unit
	// rules is the package that declares the world. It may be main.
	rules *unit
	info  *types.Info
	// omitted has the values that only a server needs, and ofServer has every node that a server has.
	omitted, ofServer map[ast.Node]bool
	// orphans has the local variables that a statement's omitted values use, and perhaps nothing else does.
	orphans map[ast.Node][]string
	// localLines has the start of each line with localDirective.
	localLines map[token.Pos]bool
	effects    *effects
}

// unit is a package with its syntax.
type unit struct {
	*types.Package
	files []*ast.File
	texts map[*ast.File][]byte
}

type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles, CgoFiles, Deps       []string
	DepOnly                       bool
	Module                        struct{ Path string }
}

// Load reads a program. program is its import path or its folder, and rules is the import
// path of the package that declares the world, as reflection gives it.
func Load(ctx context.Context, list Lister, program, rules string) (*Program, error) {
	out, err := list.withExports(ctx, program)
	if err != nil {
		return nil, err
	}
	packages, top, err := decode(out)
	if err != nil {
		return nil, err
	}
	rulesAreMain := rules == "main" || rules == "" || rules == top.ImportPath && top.Name == "main"
	if _, found := packages[rules]; !found && !rulesAreMain {
		// Only a test imports it.
		more, err := list.withExports(ctx, rules)
		if err != nil {
			return nil, err
		}
		packages, _, err = decode(out + more)
		if err != nil {
			return nil, err
		}
	}
	p := newProgram(top.Dir, packages)
	exports := importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(packages[path].Export) })
	switch {
	case top.Name == "main":
		err = p.checkGame(top, rules, exports)
	case rulesAreMain:
		err = errors.New("the world's type is not declared in the program's source")
	default:
		p.rules, err = p.parse(packages[rules])
		if err == nil {
			p.rules.Package, err = exports.Import(rules)
		}
	}
	if err != nil {
		return nil, err
	}
	p.omit()
	p.localLines = p.findLocalLines()
	p.ofServer = p.findServers()
	p.effects = newEffects(p)
	return p, nil
}

func newProgram(dir string, packages map[string]listed) *Program {
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
	}
	return &Program{Dir: dir, packages: packages, positions: token.NewFileSet(), units: map[string]*unit{}, info: info}
}

// decode returns the packages by import path, and the first that was asked for.
func decode(out string) (packages map[string]listed, top listed, _ error) {
	packages = map[string]listed{}
	for decoder := json.NewDecoder(strings.NewReader(out)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			return nil, top, fmt.Errorf("go list: %w", err)
		}
		packages[pkg.ImportPath] = pkg
		if !pkg.DepOnly && top.Dir == "" {
			top = pkg
		}
	}
	return packages, top, nil
}

func (p *Program) parse(pkg listed) (*unit, error) {
	u := &unit{texts: map[*ast.File][]byte{}}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		path := filepath.Join(pkg.Dir, name)
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(p.positions, path, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		u.files = append(u.files, file)
		u.texts[file] = text
	}
	return u, nil
}

// where returns a node's file and line.
func (p *Program) where(node ast.Node) string {
	at := p.positions.Position(node.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}
