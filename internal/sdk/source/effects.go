package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// changed is the variables that some code may change. Each is true if that was seen, and false if it is a guess.
type changed map[types.Object]bool

func (c changed) add(object types.Object, isSure bool) { c[object] = c[object] || isSure }

// effects works out what the game's statements change, also through the functions that they call.
type effects struct {
	*Program
	// functions has the syntax of each function, method, and variable that is given a function literal.
	functions map[types.Object]*callee
	// origins has the slice, map or pointer from which each local variable was declared.
	origins map[types.Object]ast.Expr
	// actions are the calls whose results are dropped, but for an error. Each is made for what it changes.
	actions map[ast.Expr]bool
}

type callee struct {
	// parameters starts with the receiver, if there is one.
	parameters []types.Object
	body       *ast.BlockStmt
	// changes is nil until the body has been looked at.
	changes changed
}

func newEffects(p *Program) *effects {
	e := &effects{Program: p, functions: map[types.Object]*callee{}, origins: map[types.Object]ast.Expr{}, actions: map[ast.Expr]bool{}}
	for _, file := range p.files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				e.addFunction(node.Name, node.Body, node.Recv, node.Type.Params)
			case *ast.ExprStmt:
				e.actions[node.X] = true
			case *ast.AssignStmt:
				e.actions[node.Rhs[0]] = !slices.ContainsFunc(node.Lhs, e.takesResult)
				for i := range min(len(node.Lhs), len(node.Rhs)) {
					e.addValue(node.Lhs[i], node.Rhs[i])
				}
			case *ast.ValueSpec:
				if len(node.Values) == 1 && len(node.Names) == 1 {
					e.actions[node.Values[0]] = !e.takesResult(node.Names[0])
				}
				for i := range min(len(node.Names), len(node.Values)) {
					e.addValue(node.Names[i], node.Values[i])
				}
			case *ast.RangeStmt:
				e.addValue(node.Value, node.X)
			}
		}
	}
	return e
}

func (e *effects) takesResult(target ast.Expr) bool {
	name, _ := target.(*ast.Ident)
	return (name == nil || name.Name != "_") && !isError(e.info.TypeOf(target))
}

func (e *effects) addFunction(name *ast.Ident, body *ast.BlockStmt, lists ...*ast.FieldList) {
	f := &callee{body: body}
	for _, list := range slices.DeleteFunc(lists, func(list *ast.FieldList) bool { return list == nil }) {
		for _, field := range list.List {
			if len(field.Names) == 0 {
				f.parameters = append(f.parameters, nil)
			}
			for _, parameter := range field.Names {
				f.parameters = append(f.parameters, e.info.Defs[parameter])
			}
		}
	}
	if object := e.info.ObjectOf(name); body != nil && object != nil {
		e.functions[object] = f
	}
}

func (e *effects) addValue(target, value ast.Expr) {
	name, _ := target.(*ast.Ident)
	declared := e.info.Defs[name]
	if literal, ok := value.(*ast.FuncLit); ok && name != nil {
		e.addFunction(name, literal.Body, literal.Type.Params)
	} else if declared != nil && !isGlobal(declared) && refers(declared.Type()) {
		e.origins[declared] = value
	}
}

// of returns what running a node changes. A function that it only names or declares does not run.
// The result also has what the node learns from the machine, as [isFromMachine] picks it.
func (e *effects) of(node ast.Node) changed {
	found := changed{}
	ast.Inspect(node, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncLit, *ast.GoStmt:
			return false
		}
		e.collect(node, found)
		return !e.omitted[node]
	})
	return found
}

// collect adds what a node itself changes, and leaves out its parts.
func (e *effects) collect(node ast.Node, found changed) {
	switch node := node.(type) {
	case *ast.Ident:
		if isFromMachine(e.info.Uses[node]) && !e.isLocal(node.Pos()) {
			found.add(e.info.Uses[node], false)
		}
	case *ast.CallExpr:
		e.collectCall(node, found)
	case *ast.IncDecStmt:
		e.markAssigned(node.X, true, found)
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			if !e.omitted[node.Rhs[0]] {
				e.markAssigned(target, !e.isServerField(lastName(target)), found)
			}
		}
	}
}

func (e *effects) collectBody(body *ast.BlockStmt, isSure bool, found changed) {
	for object, isSeen := range e.of(body) {
		found.add(object, isSure && isSeen)
	}
}

// calledBy returns what a call names, and its arguments after any receiver that it has.
func (e *effects) calledBy(call *ast.CallExpr) (called types.Object, arguments []ast.Expr) {
	called = e.info.Uses[lastName(call.Fun)]
	function, ok := called.(*types.Func)
	if !ok {
		return called, call.Args
	}
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && function.Signature().Recv() != nil {
		return function.Origin(), slices.Concat([]ast.Expr{method.X}, call.Args)
	}
	return function.Origin(), call.Args
}

func (e *effects) collectCall(call *ast.CallExpr, found changed) {
	if literal, ok := call.Fun.(*ast.FuncLit); ok {
		e.collectBody(literal.Body, true, found)
	}
	called, arguments := e.calledBy(call)
	switch f := e.functions[called]; {
	case f != nil:
		e.collectOutside(f, found)
		e.collectArguments(f, arguments, found)
	case called == nil:
	case called.Pkg() == nil && slices.Contains([]string{"copy", "delete", "clear"}, called.Name()):
		e.markPassed(arguments[0], true, found)
	case called.Pkg() != nil:
		e.collectUnseen(called, arguments, e.actions[call] || isError(e.info.TypeOf(call)), found)
	}
}

// changesOf returns what a function's body changes, with its own variables and parameters.
func (e *effects) changesOf(f *callee) changed {
	if f.changes == nil {
		f.changes = changed{} // for a function that calls itself
		f.changes = e.of(f.body)
	}
	return f.changes
}

// collectOutside adds what a function changes that is not its own.
func (e *effects) collectOutside(f *callee, found changed) {
	for object, isSure := range e.changesOf(f) {
		if !within(f.body, object.Pos()) && !slices.Contains(f.parameters, object) {
			found.add(object, isSure)
		}
	}
}

// collectArguments adds what a function changes through its arguments, or by calling one.
func (e *effects) collectArguments(f *callee, arguments []ast.Expr, found changed) {
	for i, argument := range arguments {
		if literal, ok := argument.(*ast.FuncLit); ok {
			e.collectBody(literal.Body, false, found)
			continue
		}
		if i >= len(f.parameters) {
			continue
		}
		if isSure, isChanged := e.changesOf(f)[f.parameters[i]]; isChanged && refers(f.parameters[i].Type()) {
			e.markPassed(argument, isSure, found)
		}
	}
}

// calleeOf returns nil unless the node calls a function whose body is known.
func (e *effects) calleeOf(node ast.Node) (f *callee, arguments []ast.Expr) {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return nil, nil
	}
	called, arguments := e.calledBy(call)
	return e.functions[called], arguments
}

// waysTo returns the function of a site, and each that leads to a call of it.
func (e *effects) waysTo(s site) map[*callee]bool {
	ways := map[*callee]bool{}
	if s.function == nil {
		return ways
	}
	callers := map[*callee][]*callee{}
	for _, caller := range e.functions {
		for node := range ast.Preorder(caller.body) {
			if f, _ := e.calleeOf(node); f != nil {
				callers[f] = append(callers[f], caller)
			}
		}
	}
	for next := []*callee{e.functions[e.info.Defs[s.function.Name]]}; len(next) > 0; next = next[1:] {
		if !ways[next[0]] {
			ways[next[0]] = true
			next = append(next, callers[next[0]]...)
		}
	}
	return ways
}

// fillers are the standard packages that fill or reorder what they are given, or call it at once.
var fillers = []string{"encoding", "io", "maps", "math", "slices", "sort", "sync"}

// collectUnseen must guess, since it has no body. It takes a function to change its receiver and what it
// is given by address, and an action of the game's or of fillers to change any slice, map or pointer.
func (e *effects) collectUnseen(called types.Object, arguments []ast.Expr, isAction bool, found changed) {
	signature, ok := called.Type().Underlying().(*types.Signature)
	path := called.Pkg().Path()
	top, _, _ := strings.Cut(path, "/")
	if !ok || path == libraryPath || path == cliPath || top == "log" {
		return
	}
	fills := e.units[path] != nil || slices.Contains(fillers, top)
	for i, argument := range arguments {
		address, _ := argument.(*ast.UnaryExpr)
		switch literal, isLiteral := argument.(*ast.FuncLit); {
		case isLiteral && fills:
			e.collectBody(literal.Body, false, found)
		case i == 0 && signature.Recv() != nil:
			if (isAction || e.units[path] == nil) && refers(signature.Recv().Type()) {
				e.markPassed(argument, false, found)
			}
		case address != nil && address.Op == token.AND:
			e.markPassed(argument, true, found)
		case fills && isAction && refers(e.info.TypeOf(argument)):
			e.markPassed(argument, top == "slices" || top == "sort", found)
		}
	}
}

func isGlobal(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

func isError(t types.Type) bool {
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}

func within(node ast.Node, at token.Pos) bool { return node.Pos() <= at && at < node.End() }
