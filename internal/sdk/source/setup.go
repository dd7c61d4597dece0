package source

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// step is a piece of the program's start that has no name by which to be needed: a variable's
// initialiser, or a statement of an init function or of a site's function. It is kept if it changes what the game uses.
type step struct {
	file    *ast.File
	node    ast.Node
	changes changed
	// part is nil for a statement of the site's function.
	part *part
}

// keepSetUp keeps the steps that the game needs, and all that those need.
func (r *reach) keepSetUp(s site) {
	steps := r.stepsBefore(s)
	for found := true; found; {
		found = false
		for _, st := range steps {
			if r.steps[st.node] || !r.needsStep(st) {
				continue
			}
			found = true
			r.steps[st.node] = true
			r.visit(st.file, st.node)
			if st.part != nil {
				r.kept[st.part] = true
			}
		}
	}
}

func (r *reach) stepsBefore(s site) (steps []step) {
	for _, p := range r.parts {
		if spec, ok := p.node.(*ast.ValueSpec); ok {
			steps = append(steps, step{p.file, spec, r.effects.of(spec), p})
		}
		for _, statement := range p.initStatements() {
			steps = append(steps, step{p.file, statement, r.effects.of(statement), p})
		}
	}
	for _, statement := range s.earlier() {
		if _, isDeferred := statement.(*ast.DeferStmt); !isDeferred {
			steps = append(steps, step{s.file, statement, r.effects.of(statement), nil})
		}
	}
	return steps
}

// initStatements is nil unless the part is an init function.
func (p *part) initStatements() []ast.Stmt {
	if f, ok := p.node.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name == "init" {
		return f.Body.List
	}
	return nil
}

// earlier returns the statements of a site's function that come before it.
func (s site) earlier() []ast.Stmt {
	if s.function == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.function.Body.List), func(st ast.Stmt) bool { return st.End() > s.expression.Pos() })
}

// keptOf returns those of the statements that the game needs.
func (r *reach) keptOf(statements []ast.Stmt) []ast.Stmt {
	return slices.DeleteFunc(slices.Clone(statements), func(st ast.Stmt) bool { return !r.steps[st] })
}

func (r *reach) needsStep(st step) (needs bool) {
	for object := range st.changes {
		needs = needs || r.mattersTo(object)
	}
	// An init function that returns early must do so on a client too.
	guards := st.part != nil && slices.ContainsFunc(r.keptOf(st.part.initStatements()), func(kept ast.Stmt) bool { return kept.Pos() > st.node.Pos() })
	ast.Inspect(st.node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			needs = needs || guards
		case *ast.Ident:
			declared := r.info.Defs[node]
			needs = needs || !isGlobal(declared) && r.used[declared] != nil && !isError(declared.Type())
		}
		return true
	})
	return needs
}

// mattersTo reports whether a change to the object can change the game.
func (r *reach) mattersTo(object types.Object) bool {
	// An error is assigned by every step of a main function, and none of those is the game's.
	if _, isVariable := object.(*types.Var); !isVariable || isError(object.Type()) || isFromMachine(object) || r.isLocal(object.Pos()) {
		return false
	}
	if path := object.Pkg().Path(); r.units[path] == nil {
		// Another module's package may read its own variable. The standard library's are the process's, such as os.Stdout.
		top, _, _ := strings.Cut(path, "/")
		return r.named[path] && strings.Contains(top, ".")
	}
	return r.used[object] != nil
}

// unknown returns a variable of a site's function that the game uses, and that neither it nor an earlier statement declares.
func (r *reach) unknown(s site) (first types.Object) {
	for object := range r.used {
		at := object.Pos()
		if s.function == nil || object.Pkg() != r.main.Package || !within(s.function, at) || within(s.expression, at) {
			continue
		}
		isDeclared := slices.ContainsFunc(s.earlier(), func(st ast.Stmt) bool { return within(st, at) })
		if !isDeclared && !slices.Contains(r.errorResults(s), object) && (first == nil || at < first.Pos()) {
			first = object
		}
	}
	return first
}

// errorResults returns the named results of a site's function that are errors. They start as nil on any machine.
func (p *Program) errorResults(s site) (list []types.Object) {
	if s.function == nil {
		return nil
	}
	for result := range p.info.Defs[s.function.Name].(*types.Func).Signature().Results().Variables() {
		if isError(result.Type()) && result.Name() != "" && result.Name() != "_" {
			list = append(list, result)
		}
	}
	return list
}
