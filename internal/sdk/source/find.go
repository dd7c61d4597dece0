package source

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/sdk/bridge"
)

var (
	libraryPath = reflect.TypeFor[tickahead.ID]().PkgPath()
	cliPath     = libraryPath + "/cli"
)

// Candidate is a main package for one expression that may be the program's game. It lacks
// only an entry point, which is to use the variable that [Library] names.
type Candidate struct {
	// Where says which expression it is, for a person.
	Where string
	// Files are by their names in the program's folder. They are nil if Err is set.
	Files     map[string][]byte
	Constants []bridge.Constant
	// Given says that the program gives this expression to package cli, and does not only declare it.
	Given bool
	Err   error
}

// site is an expression of a game's type.
type site struct {
	where string
	// One in package main has expression, its file, and the function around it, if any.
	expression ast.Expr
	file       *ast.File
	function   *ast.FuncDecl
	// Any other is a variable, or a function with no parameters, of this name.
	object types.Object
}

// Candidates lists the likeliest first: what package main gives to package cli, and then
// the games that package main and the rules' package declare.
func (p *Program) Candidates() (list []Candidate) {
	var sites []site
	if p.main != nil {
		sites = slices.Concat(p.givenToCLI(), declaredIn(p.main.Package, false))
	}
	if p.rules != p.main {
		sites = append(sites, declaredIn(p.rules.Package, true)...)
	}
	for _, s := range sites {
		list = append(list, p.candidate(s))
	}
	return list
}

func (p *Program) candidate(s site) Candidate {
	c := Candidate{Where: s.where, Given: s.expression != nil}
	r := newReach(p)
	functions, err := r.keepMarked()
	if err != nil {
		c.Err = err
		return c
	}
	if s.object != nil {
		r.use(nil, s.object)
	} else {
		r.visit(s.file, s.expression)
	}
	r.keepSetUp(s)
	if unknown := r.unknown(s); unknown != nil {
		c.Err = fmt.Errorf("it uses %s, which is known only as the program runs", unknown.Name())
		return c
	}
	c.Err = r.checkSame(s)
	if c.Err != nil {
		return c
	}
	c.Constants = r.constants(s)
	c.Files = r.clientFiles(s, functions)
	return c
}

func isGame(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Game" && isIn(named.Obj(), libraryPath)
}

func isIn(object types.Object, path string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == path
}

func (p *Program) givenToCLI() (sites []site) {
	for _, file := range p.main.files {
		for _, declaration := range file.Decls {
			function, _ := declaration.(*ast.FuncDecl)
			for node := range ast.Preorder(declaration) {
				if given := p.gameGivenBy(node); given != nil && isGame(p.info.TypeOf(given)) {
					sites = append(sites, site{where: "the game at " + p.where(given), expression: given, file: file, function: function})
				}
			}
		}
	}
	return sites
}

// gameGivenBy returns the value that a call, a field of a literal or an assignment gives to package cli.
func (p *Program) gameGivenBy(node ast.Node) ast.Expr {
	name, value := givenBy(node)
	if call, ok := node.(*ast.CallExpr); ok && len(call.Args) == 1 {
		name = lastName(call.Fun)
		value = call.Args[0]
	}
	if name != nil && isIn(p.info.Uses[name], cliPath) {
		return value
	}
	return nil
}

// lastName returns Main of cli.Main[W, I], and Game of program.Game.
func lastName(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	}
	return nil
}

func declaredIn(pkg *types.Package, exportedOnly bool) (sites []site) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		gives := false
		switch object := object.(type) {
		case *types.Var:
			gives = isGame(object.Type())
		case *types.Func:
			s := object.Signature()
			gives = s.Params().Len() == 0 && s.TypeParams().Len() == 0 && s.Results().Len() == 1 && isGame(s.Results().At(0).Type())
		}
		if gives && (object.Exported() || !exportedOnly) {
			sites = append(sites, site{where: pkg.Name() + "." + name, object: object})
		}
	}
	return sites
}
