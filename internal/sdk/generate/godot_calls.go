package generate

import (
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
)

// writeCall writes a function that makes a call. If that has no result, it returns an Error.
func (g *gdLanguage) writeCall(out *text, name string, index int) {
	call := g.Calls[index]
	var parameters []string
	var body text
	body.line("\tvar _out := _Writer.new(%d)", call.Parameters.Size)
	for i, parameter := range g.fieldNames(call.Parameters) {
		f := call.Parameters.Fields[i]
		parameters = append(parameters, parameter+": "+g.nameOf(f.Type))
		body.line("\t%s", g.write(f.Type, parameter, strconv.Itoa(f.Offset), gdString(parameter)))
	}
	result := "Error"
	if call.Result == nil {
		body.line("\t_link.run(%d, _out)\n\treturn _link.check()", index)
	} else {
		result = g.nameOf(call.Result)
		// A constant of the game's can hide a plain OK.
		body.line("\tvar _bytes := _link.run(%d, _out)\n\tif _link.check() != Error.OK:\n\t\treturn %s", index, g.zeroOf(call.Result))
		body.line("\treturn %s", g.readNew(call.Result, "0"))
	}
	out.line("\n")
	if call.Doc != "" {
		out.line("## %s", call.Doc)
	}
	out.line("func %s(%s) -> %s:", name, strings.Join(parameters, ", "), result)
	out.WriteString(body.String())
}

func (g *gdLanguage) rules() []byte {
	var constants, functions text
	names := newScope(isGDConstant)
	for _, constant := range g.Constants {
		constants.line("const %s := %s", names.take(strings.ToUpper(snake(constant.Name))), gdLiteral(constant))
	}
	names = newScope(isRefCountedMember)
	for i, call := range g.Calls {
		if call.Role == bridge.Rule {
			g.writeCall(&functions, names.take(snake(call.Name)), i)
		}
	}
	return g.fill("rules.gd", "imports", gdImports, "constants", constants.String(), "functions", functions.String())
}
