package generate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// cFunction wraps a call. One that sends a single kind wraps Send, with parcel as its case.
type cFunction struct {
	namedCall
	hidden    bool
	sendsKind bool
	parcel    int
}

// coreDocs has the Core calls that C is offered.
var coreDocs = map[string]string{
	"Update": "Takes the controls as they are now, and runs the ticks that are due. Call it once for each frame. When the\n" +
		"   connection has ended it fails, but still gives a frame, which has the last events and messages.",
	"Peek":      "Gives the world and the player before the first update, in a frame with nothing else.",
	"Confirmed": "Gives the world as the server last sent it, with nothing predicted or blended.",
	"Overlay":   "Draws a lagometer and a net graph, in rows of premultiplied RGBA. They need 276 by 132 pixels, or a multiple.",
	"Servers":   "Gives a lobby's servers with their pings, once a client that was dialled with the option browse has settled.",
	"Send":      "Sends a message, or a command for the next tick. Each function after this one does so for one kind.",
}

// planFunctions names the functions. That of Dial is hidden, since the template wraps it.
func (c *cLanguage) planFunctions() {
	for i, call := range c.Calls {
		call.Doc = cmp.Or(call.Doc, coreDocs[call.Name])
		name := map[bridge.Role]string{bridge.Property: "get_", bridge.Rule: "rules_"}[call.Role] + call.Name
		isCore := call.Role == bridge.Core
		switch {
		case isCore && call.Name == "Dial":
			c.functions = append(c.functions, cFunction{namedCall: namedCall{call, i, "tickaheadDial"}, hidden: true})
		case isCore && call.Doc == "":
		case call.Role == bridge.Rule:
			call.Doc = "The rules' own " + snake(call.Name) + ". It needs an open client, which need not have joined."
			fallthrough
		default:
			c.functions = append(c.functions, cFunction{namedCall: namedCall{call, i, c.global(name)}})
		}
		if isCore && call.Name == "Send" {
			c.planSenders(call, i)
		}
	}
}

func (c *cLanguage) planSenders(send bridge.Call, index int) {
	send.Doc = ""
	for i, f := range c.Parcel.Fields {
		c.functions = append(c.functions, cFunction{namedCall: namedCall{send, index, c.global("send_" + f.Name)}, sendsKind: true, parcel: i})
	}
}

// byValue reports whether a parameter or a result is copied. Other types go by pointer.
func byValue(t *flat.Type) bool { return t.IsScalar() || t.Kind == flat.String || t.Kind == flat.Slice }

func (c *cLanguage) parametersOf(f cFunction) (fields []flat.Field, names []string) {
	fields = f.Parameters.Fields
	if f.sendsKind {
		fields = []flat.Field{{Name: "value", Type: c.Parcel.Fields[f.parcel].Type}}
		if isEmpty(fields[0].Type) {
			return nil, nil
		}
	}
	return fields, c.localNames(fields, "client result arguments status calloc free memcpy memset")
}

func (c *cLanguage) signature(f cFunction) string {
	list := []string{c.prefix + "_client client"}
	fields, names := c.parametersOf(f)
	for i, field := range fields {
		if byValue(field.Type) {
			list = append(list, c.declare(field.Type, names[i]))
		} else {
			list = append(list, "const "+c.declare(field.Type, "*"+names[i]))
		}
	}
	switch {
	case f.Result == nil:
	case byValue(f.Result):
		list = append(list, c.declare(f.Result, "*result"))
	default:
		list = append(list, "const "+c.declare(f.Result, "**result"))
	}
	return fmt.Sprintf("%s_client_status %s(%s)", c.prefix, f.name, strings.Join(list, ", "))
}

func (c *cLanguage) prototypes() string {
	var out text
	for _, f := range c.functions {
		if f.hidden {
			continue
		}
		if f.Doc != "" {
			out.line("\n/* %s */", f.Doc)
		}
		out.line("%s_API %s;", strings.ToUpper(c.prefix), c.signature(f))
	}
	return out.String()
}

func (c *cLanguage) definitions() string {
	var out text
	for _, f := range c.functions {
		if f.hidden {
			out.WriteString("static ")
		}
		out.line("%s {", c.signature(f))
		if f.sendsKind {
			c.runWithParcel(&out, f)
		} else {
			c.runWithArguments(&out, f)
		}
		const address = "(const void *)(uintptr_t)tickaheadReply.result"
		switch {
		case f.Result == nil:
		case byValue(f.Result):
			out.line("    if (result) memset(result, 0, sizeof *result);")
			out.line("    if (result && tickaheadReply.result) memcpy(result, %s, sizeof *result);", address)
		default:
			out.line("    if (result) *result = %s;", address)
		}
		out.line("    return status;\n}\n")
	}
	return out.String()
}

// maxOnStack bounds the arguments that are gathered on the caller's stack. A function of the rules may take a whole level.
const maxOnStack = 4096

// runWithArguments copies the parameters into one buffer, at the offsets of the call's struct.
func (c *cLanguage) runWithArguments(out *text, f cFunction) {
	isOnStack := f.Parameters.Size <= maxOnStack
	if isOnStack {
		out.line("    unsigned char arguments[%d] = {0};", f.Parameters.Size)
	} else {
		out.line("    unsigned char *arguments = calloc(1, %d);", f.Parameters.Size)
	}
	fields, names := c.parametersOf(f)
	for i, field := range fields {
		from := names[i]
		if byValue(field.Type) {
			from = "&" + from
		}
		out.line("    tickaheadGather(arguments, %d, %s, %d);", field.Offset, from, field.Type.Size)
	}
	out.line("    %s_client_status status = tickaheadRun(client, %d, arguments);", c.prefix, f.index)
	if !isOnStack {
		out.line("    free(arguments);")
	}
}

func (c *cLanguage) runWithParcel(out *text, f cFunction) {
	value := `""` // an empty struct is one byte, which is not read
	if fields, names := c.parametersOf(f); len(fields) > 0 {
		value = names[0]
		if byValue(fields[0].Type) {
			value = "&" + value
		}
	}
	out.line("    struct { uint32_t kind; const void *value; } arguments = {%d, %s};", f.parcel, value)
	out.line("    %s_client_status status = tickaheadRun(client, %d, &arguments);", c.prefix, f.index)
}
