package source

import (
	"go/ast"
	"go/types"
	"slices"
)

// serverFields are those of a Game that a client never calls. It does need to know whether there is a Sight.
var serverFields = []string{"Init", "Bot", "NewEngine", "Changes"}

// omit finds the values that the game's packages give to serverFields. A client has nil for each in
// package main, and so none of their code, secrets or imports. Nor has it any set-up that only they need.
func (p *Program) omit() {
	if p.main == nil {
		return
	}
	p.omitted = map[ast.Node]bool{}
	p.orphans = map[ast.Node][]string{}
	entries := p.entries()
	for _, value := range p.serverValues() {
		locals := p.localsOf(value, entries)
		statement := p.statementAround(value)
		if slices.ContainsFunc(locals, func(local *types.Var) bool { return within(statement, local.Pos()) }) {
			continue // there is nowhere to use that variable
		}
		p.omitted[value] = true
		for _, local := range locals {
			p.orphans[statement] = append(p.orphans[statement], local.Name())
		}
	}
}

// serverValues lists them in the order of the source. It leaves out those of a field that the program also reads.
func (p *Program) serverValues() (values []ast.Expr) {
	var names []*ast.Ident
	given := map[*ast.Ident]ast.Expr{}
	isRead := map[string]bool{}
	for _, file := range p.files {
		for node := range ast.Preorder(file) {
			if name, value := givenBy(node); name != nil && p.isServerField(name) {
				names = append(names, name)
				given[name] = value
			} else if name, ok := node.(*ast.Ident); ok && p.isServerField(name) && given[name] == nil {
				isRead[name.Name] = true
			}
		}
	}
	for _, name := range names {
		if !isRead[name.Name] {
			values = append(values, given[name])
		}
	}
	return values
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

// localsOf returns the variables around a value that might be unused without it, which Go does
// not allow. An entry is copied by the statement, and that allows for its outermost ones.
func (p *Program) localsOf(value ast.Expr, entries []*ast.FuncDecl) (locals []*types.Var) {
	for node := range ast.Preorder(value) {
		name, _ := node.(*ast.Ident)
		variable, ok := p.info.Uses[name].(*types.Var)
		if !ok || variable.Pkg() != p.main.Package || variable.Kind() != types.LocalVar || within(value, variable.Pos()) {
			continue
		}
		isOutermost := func(f *ast.FuncDecl) bool { return p.info.Scopes[f.Type] == variable.Parent() }
		if !slices.ContainsFunc(entries, isOutermost) && !slices.Contains(locals, variable) {
			locals = append(locals, variable)
		}
	}
	return locals
}

// statementAround returns the innermost of package main that holds the value, and that another can go before. It may be nil.
func (p *Program) statementAround(value ast.Expr) (around ast.Stmt) {
	for _, file := range p.main.files {
		ast.Inspect(file, func(node ast.Node) bool {
			for _, statement := range statementsOf(node) {
				if within(statement, value.Pos()) && statementsOf(statement) == nil { // not a block or a clause itself
					around = statement
				}
			}
			return node != nil && within(node, value.Pos())
		})
	}
	return around
}

func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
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
