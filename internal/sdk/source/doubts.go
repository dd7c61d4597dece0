package source

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// ErrDiffers is wrapped by the error of a candidate that might not play as the server does.
var ErrDiffers = errors.New("a client's rules could differ from the server's")

// localDirective ends the line that declares a variable whose value may differ between machines, such as a cache.
const localDirective = "//tickahead:local"

// isLocal reports whether the line has the directive.
func (p *Program) isLocal(at token.Pos) bool {
	in := p.positions.File(at)
	return in != nil && p.localLines[in.LineStart(in.PositionFor(at, false).Line)]
}

func (p *Program) findLocalLines() map[token.Pos]bool {
	starts := map[token.Pos]bool{}
	for _, file := range p.files {
		in := p.positions.File(file.Pos())
		for _, group := range file.Comments {
			if text := strings.TrimSpace(group.List[0].Text); strings.HasPrefix(text, localDirective) || strings.HasSuffix(text, localDirective) {
				starts[in.LineStart(in.PositionFor(group.Pos(), false).Line)] = true
			}
		}
	}
	return starts
}

// isFromMachine reports whether the object tells a program of its flags, environment, files, clock or luck.
func isFromMachine(object types.Object) bool {
	if _, isType := object.(*types.TypeName); isType || !isGlobal(object) {
		return false
	}
	switch name := object.Name(); object.Pkg().Path() {
	case "os":
		return slices.Contains([]string{"Args", "DirFS", "Environ", "ExpandEnv", "Getenv", "Hostname", "LookupEnv", "Open", "OpenFile", "ReadDir", "ReadFile", "Stdin"}, name)
	case "time":
		return name == "Now"
	case "math/rand", "math/rand/v2":
		return !strings.HasPrefix(name, "New")
	case "flag", "crypto/rand":
		return true
	}
	return false
}

// checkSame returns the ways in which the server's game may differ from the client's, or nil.
func (r *reach) checkSame(s site) error {
	doubts := slices.Concat(r.machineReads(s), r.lateChanges(s))
	if len(doubts) == 0 {
		return nil
	}
	return fmt.Errorf("%w:\n  %s\nUse init and go:embed for what is always the same, and have Game.Init put the rest in the world. "+
		"If the step plays alike whatever a variable's value, end the line that declares it with %s", ErrDiffers, strings.Join(doubts, "\n  "), localDirective)
}

// machineReads finds set-up that a client has, and that would give another result there.
func (r *reach) machineReads(s site) (doubts []string) {
	steps := slices.DeleteFunc(r.stepsBefore(s), func(st step) bool { return !r.visited[st.node] })
	if s.expression != nil {
		steps = append(steps, step{node: s.expression, changes: r.effects.of(s.expression)})
	}
	for _, st := range steps {
		for object := range st.changes {
			if isFromMachine(object) && !r.isLocal(st.node.Pos()) {
				doubts = append(doubts, fmt.Sprintf("%s sets up the rules by %s.%s, which has another result on a player's machine",
					r.where(st.node), object.Pkg().Name(), object.Name()))
			}
		}
	}
	slices.Sort(doubts)
	return doubts
}

// lateChanges finds the variables of the game that are changed by code which only the server has.
func (r *reach) lateChanges(s site) []string {
	ways := r.effects.waysTo(s)
	first := map[types.Object]ast.Node{}
	for node := range r.ofServer {
		if r.visited[node] {
			continue
		}
		for variable, isSure := range r.changesBy(node, ways) {
			if isSure && isGlobal(variable) && r.mattersTo(variable) && (first[variable] == nil || node.Pos() < first[variable].Pos()) {
				first[variable] = node
			}
		}
	}
	doubts := map[string]bool{}
	for variable, node := range first {
		doubts[fmt.Sprintf("%s changes %s.%s, which the rules use, and a client would not run it", r.where(node), variable.Pkg().Name(), variable.Name())] = true
	}
	return slices.Sorted(maps.Keys(doubts))
}

// changesBy returns what a node itself changes, or has the command line fill in. A call on the way to
// the site is not blamed for what that function's statements do, since a client may have those.
func (r *reach) changesBy(node ast.Node, ways map[*callee]bool) changed {
	found := changed{}
	if f, arguments := r.effects.calleeOf(node); ways[f] {
		r.effects.collectArguments(f, arguments, found)
	} else {
		r.effects.collect(node, found)
	}
	if name, value := givenBy(node); name != nil && name.Name == "Flags" && isIn(r.info.Uses[name], cliPath) {
		r.effects.markPassed(value, true, found)
	}
	return found
}

// findServers returns every node that the program itself can reach.
func (p *Program) findServers() map[ast.Node]bool {
	whole := *p
	whole.omitted = nil
	r := newReach(&whole)
	for _, part := range r.parts {
		_, isVariable := part.node.(*ast.ValueSpec)
		if isVariable || part.initStatements() != nil {
			r.keep(part)
		}
	}
	if p.main != nil {
		r.use(nil, p.main.Scope().Lookup("main"))
	}
	return r.visited
}
