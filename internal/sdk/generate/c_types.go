package generate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/flat"
)

var cScalars = map[flat.Kind]string{flat.Bool: "bool", flat.Int: "int64_t", flat.Uint: "uint64_t", flat.Float32: "float", flat.Float64: "double"}

func (c *cLanguage) nameOf(t *flat.Type) string {
	if t.Kind == flat.ID || t.Kind == flat.String {
		return c.prefix + "_" + kindNames[t.Kind]
	}
	return cmp.Or(c.types[keyOf(t)], cScalars[t.Kind], kindNames[t.Kind]+"_t")
}

// declare returns the declaration of a name, which may start with stars, as a t.
func (c *cLanguage) declare(t *flat.Type, name string) string {
	if t.Kind != flat.Array {
		return c.nameOf(t) + " " + name
	}
	if strings.HasPrefix(name, "*") {
		name = "(" + name + ")"
	}
	return c.declare(t.Elem, fmt.Sprintf("%s[%d]", name, max(t.Len, 1)))
}

// namedTypes yields each type that has a typedef, with its name.
func (c *cLanguage) namedTypes(yield func(*flat.Type, string) bool) {
	for _, t := range allTypes(c.Description) {
		if name := c.types[keyOf(t)]; name != "" && !yield(t, name) {
			return
		}
	}
}

func (c *cLanguage) typedefs() string {
	var out text
	for t, name := range c.namedTypes {
		if cases := c.cases[keyOf(t)]; len(cases) > 0 {
			out.line("enum {\n    %s\n};", strings.Join(cases, ",\n    "))
		}
		if doc := c.docOf(t); doc != "" {
			out.line("/* %s */", doc)
		}
		out.line("typedef struct %s {", name)
		c.members(&out, t)
		out.line("} %s;\n", name)
	}
	return out.String()
}

func (c *cLanguage) docOf(t *flat.Type) string {
	switch keyOf(t) {
	case keyOf(c.Options):
		return "Go's client.Config. Zeroes give the defaults. server_key is in hexadecimal, and join has up to 16 commands."
	case keyOf(c.Frame):
		return "What one update gives. An event in cancelled was heard earlier, under the same id, and did not happen.\n" +
			"   One in shown has an entity that is now drawn at its tick. end and reason are empty until the connection ends."
	}
	return ""
}

func (c *cLanguage) members(out *text, t *flat.Type) {
	names := c.localNames(t.Fields, "")
	switch t.Kind {
	case flat.Struct:
		for i, f := range t.Fields {
			out.line("    %s;", c.declare(f.Type, names[i]))
		}
		if len(t.Fields) == 0 {
			out.line("    uint8_t unused;")
		}
	case flat.Choice:
		out.line("    uint32_t kind;\n    union {")
		for i, f := range t.Fields {
			out.line("        const %s;", c.declare(f.Type, "*"+names[i]))
		}
		if len(t.Fields) == 0 {
			out.line("        const void *unused;")
		}
		out.line("    } as;")
	default:
		out.line("    const %s;\n    size_t count;", c.declare(t.Elem, "*items"))
	}
	if t.Kind == flat.Table {
		out.line("    const %s_id *ids;", c.prefix)
		out.line("    const uint32_t *added;\n    size_t added_count;")
		out.line("    const %s_id *removed;\n    size_t removed_count;", c.prefix)
	}
}

// layoutChecks has the C compiler confirm that it lays each type out as package flat does.
func (c *cLanguage) layoutChecks() string {
	var out text
	for t, name := range c.namedTypes {
		out.line(`_Static_assert(sizeof(%s) == %d, "size");`, name, t.Size)
		for i, field := range c.localNames(t.Fields, "") {
			if t.Kind == flat.Struct {
				out.line(`_Static_assert(offsetof(%s, %s) == %d, "offset");`, name, field, t.Fields[i].Offset)
			}
		}
	}
	return out.String()
}
