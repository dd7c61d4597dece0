package source

import (
	"go/ast"
	"go/types"
	"slices"
)

// serverFields are those of a Game that a client never calls. It does need to know whether there is a Sight.
var serverFields = []string{"Init", "Bot", "NewEngine", "Changes"}

// findOmitted returns the values that the game's packages give to serverFields. A client has nil for
// each in package main, and so none of their code, secrets or imports. Nor has it any set-up that only they need.
func (p *Program) findOmitted() map[ast.Node]bool {
	if p.main == nil {
		return nil
	}
	values := map[*ast.Ident]ast.Expr{}
	isRead := map[string]bool{}
	for _, file := range p.files {
		for node := range ast.Preorder(file) {
			if name, value := givenBy(node); name != nil && p.isServerField(name) {
				values[name] = value
			} else if name, ok := node.(*ast.Ident); ok && p.isServerField(name) && values[name] == nil {
				isRead[name.Name] = true
			}
		}
	}
	omitted := map[ast.Node]bool{}
	entries := p.entries()
	for name, value := range values {
		if !isRead[name.Name] && !p.needsItsLocals(value, entries) {
			omitted[value] = true
		}
	}
	return omitted
}

// givenBy returns the last name and the value of a literal's field, or of an assignment of one value.
func givenBy(node ast.Node) (name *ast.Ident, value ast.Expr) {
	switch node := node.(type) {
	case *ast.KeyValueExpr:
		return lastName(node.Key), node.Value
	case *ast.AssignStmt:
		if len(node.Lhs) == 1 {
			return lastName(node.Lhs[0]), node.Rhs[0]
		}
	}
	return nil, nil
}

func (p *Program) isServerField(name *ast.Ident) bool {
	field, ok := p.info.Uses[name].(*types.Var)
	return ok && field.IsField() && isIn(field, libraryPath) && slices.Contains(serverFields, name.Name)
}

// needsItsLocals reports whether a variable around the value might be unused without it, which Go does
// not allow. An entry is copied by the statement, and that allows for it.
func (p *Program) needsItsLocals(value ast.Expr, entries []*ast.FuncDecl) bool {
	for node := range ast.Preorder(value) {
		name, _ := node.(*ast.Ident)
		variable, ok := p.info.Uses[name].(*types.Var)
		if !ok || variable.Pkg() != p.main.Package || variable.Kind() != types.LocalVar || within(value, variable.Pos()) {
			continue
		}
		isOutermost := func(f *ast.FuncDecl) bool { return p.info.Scopes[f.Type] == variable.Parent() }
		if !slices.ContainsFunc(entries, isOutermost) {
			return true
		}
	}
	return false
}

// entries returns the functions main and init, and each that gives a game to package cli.
func (p *Program) entries() (list []*ast.FuncDecl) {
	for _, s := range p.givenToCLI() {
		if s.function != nil {
			list = append(list, s.function)
		}
	}
	for _, file := range p.main.files {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && (f.Name.Name == "main" || f.Name.Name == "init") {
				list = append(list, f)
			}
		}
	}
	return list
}

// walk visits a node and its parts, but for those that are omitted.
func (p *Program) walk(node ast.Node, visit func(ast.Node)) {
	ast.Inspect(node, func(inner ast.Node) bool {
		if inner == nil || p.omitted[inner] {
			return false
		}
		visit(inner)
		return true
	})
}
