package source

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// constants returns the exported ones of the rules' package. If that is main, which may
// also have the server's secrets, it returns only those that the rules use.
func (r *reach) constants(s site) (list []bridge.Constant) {
	var used map[types.Object]bool
	if r.rules == r.main {
		used = r.namedByRules(s)
	}
	for _, name := range r.rules.Scope().Names() {
		c, ok := r.rules.Scope().Lookup(name).(*types.Const)
		if !ok || !c.Exported() || r.rules == r.main && !used[c] {
			continue
		}
		if kind, value, fits := literalOf(c); fits {
			list = append(list, bridge.Constant{Name: name, Kind: kind, Value: value})
		}
	}
	return list
}

// namedByRules returns what the game, its set-up and the marked functions name, directly or not. That is
// less than a client keeps in order to compile, which is every method of a type and every constant of a group.
func (r *reach) namedByRules(s site) map[types.Object]bool {
	declarations, methods := r.keptDeclarations()
	next := slices.AppendSeq([]ast.Node{s.expression, declarations[s.object]}, maps.Keys(r.steps))
	for _, function := range r.markedFunctions() {
		next = append(next, function)
	}
	named := map[types.Object]bool{}
	for ; len(next) > 0; next = next[1:] {
		if next[0] == nil {
			continue
		}
		r.walk(next[0], func(node ast.Node) {
			name, _ := node.(*ast.Ident)
			object := originOf(r.info.Uses[name])
			if object == nil || named[object] {
				return
			}
			named[object] = true
			next = append(next, declarations[object])
			if isOfInterface(object) {
				next = append(next, methods[object.Name()]...)
			}
		})
	}
	return named
}

// keptDeclarations returns the one function or spec that declares each kept name, and the kept methods by their names.
func (r *reach) keptDeclarations() (declarations map[types.Object]ast.Node, methods map[string][]ast.Node) {
	declarations = map[types.Object]ast.Node{}
	methods = map[string][]ast.Node{}
	for node := range r.visited {
		switch node := node.(type) {
		case *ast.FuncDecl:
			declarations[r.info.Defs[node.Name]] = node
			if node.Recv != nil {
				methods[node.Name.Name] = append(methods[node.Name.Name], node)
			}
		case *ast.TypeSpec:
			declarations[r.info.Defs[node.Name]] = node
		case *ast.ValueSpec:
			for _, object := range r.declaredBy(node) {
				declarations[object] = node
			}
		}
	}
	return declarations, methods
}

func isOfInterface(object types.Object) bool {
	method, ok := object.(*types.Func)
	return ok && method.Signature().Recv() != nil && types.IsInterface(method.Signature().Recv().Type())
}

// literalOf gives an integer the kind that a field of its type has, or a wider one if it needs that.
func literalOf(c *types.Const) (kind flat.Kind, value string, fits bool) {
	const maxExact = 1 << 53
	basic, _ := c.Type().Underlying().(*types.Basic)
	switch {
	case basic == nil:
		return 0, "", false
	case basic.Info()&types.IsBoolean != 0:
		return flat.Bool, c.Val().String(), true
	case basic.Info()&types.IsString != 0:
		return flat.String, constant.StringVal(c.Val()), true
	case basic.Info()&types.IsFloat != 0:
		number, _ := constant.Float64Val(c.Val())
		return flat.Float64, strconv.FormatFloat(number, 'g', -1, 64), !math.IsInf(number, 0)
	case basic.Info()&types.IsInteger == 0:
		return 0, "", false
	}
	signed, isSigned := constant.Int64Val(c.Val())
	_, isUnsigned := constant.Uint64Val(c.Val())
	switch {
	case basic.Kind() == types.Uint64 || !isSigned:
		kind = flat.Uint64
	case basic.Kind() == types.Int64 || signed > maxExact || signed < -maxExact:
		kind = flat.Int64
	default:
		kind = flat.Int
	}
	return kind, c.Val().ExactString(), isSigned || isUnsigned
}
