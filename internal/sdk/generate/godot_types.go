package generate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/flat"
)

const (
	gdImports     = "const _Codec := preload(\"codec.gd\")\nconst _Link := preload(\"link.gd\")\nconst _Writer := preload(\"writer.gd\")\n"
	gdTypeImports = "const _Codec := preload(\"../codec.gd\")\nconst _Writer := preload(\"../writer.gd\")\n"
)

// addTypes adds a script for each class.
func (g *gdLanguage) addTypes(files Files) {
	for _, t := range g.types() {
		var script []byte
		switch t.Kind {
		case flat.Struct:
			script = g.structClass(t)
		case flat.Choice:
			script = g.choiceClass(t)
		case flat.Table:
			script = g.fill("table.gd", "name", g.nameOf(t), "entity", g.nameOf(t.Elem), "size", strconv.Itoa(t.Elem.Size))
		default:
			continue
		}
		files[GodotTypes+"/"+strings.TrimPrefix(g.nameOf(t), g.prefix)+".gd"] = script
	}
}

func (g *gdLanguage) beginClass(out *text, t *flat.Type) {
	base := "RefCounted"
	if g.entities[keyOf(t)] {
		base = g.prefix + "Entity"
	}
	out.line("# %s\nclass_name %s\nextends %s\n\n%s", Mark, g.nameOf(t), base, gdTypeImports)
}

func (g *gdLanguage) structClass(t *flat.Type) []byte {
	var out, read, write text
	g.beginClass(&out, t)
	for i, name := range g.fieldNames(t) {
		f := t.Fields[i]
		at := fmt.Sprint("_at + ", f.Offset)
		out.line("var %s: %s = %s", name, g.nameOf(f.Type), g.zeroOf(f.Type))
		read.line("\t%s", g.readInto(f.Type, name, at))
		if !f.Type.HoldsTable() {
			write.line("\t%s", g.write(f.Type, name, at, gdString(name)))
		}
	}
	if g.entities[keyOf(t)] {
		g.writePose(&out, t)
	}
	out.line("\n\nfunc _read(_bytes: PackedByteArray, _at: int) -> %s:\n%s\treturn self", g.nameOf(t), &read)
	out.line("\n\nstatic func _write(_out: _Writer, _at: int, _value: %s) -> void:", g.nameOf(t))
	out.line("\tif _value != null:\n\t\t_value._write_fields(_out, _at)")
	out.line("\n\nfunc _write_fields(_out: _Writer, _at: int) -> void:\n%s\treturn", &write)
	return []byte(out.String())
}

// choiceClass has a static function that makes each case. Only a parcel is such a class, and it is never read.
func (g *gdLanguage) choiceClass(t *flat.Type) []byte {
	var out, write text
	g.beginClass(&out, t)
	out.line("var _kind := -1\nvar _held: Variant")
	for i, name := range g.fieldNames(t) {
		held := t.Fields[i].Type
		out.line("\n\nstatic func %s(%s) -> %s:", name, g.valueParameter(held, "value"), g.nameOf(t))
		out.line("\tvar made := %s.new()\n\tmade._kind = %d", g.nameOf(t), i)
		if !isEmpty(held) {
			out.line("\tmade._held = value")
		}
		out.line("\treturn made")
		write.line("\tif _value._kind == %d:\n\t\tvar _to := _out.point(_at + %d, %d)", i, flat.ChoiceValue, held.Size)
		write.line("\t\t%s", g.write(held, "_value._held", "_to", gdString(name)))
	}
	out.line("\n\nstatic func _write(_out: _Writer, _at: int, _value: %s) -> void:", g.nameOf(t))
	out.line("\tif _value == null or _value._kind < 0:")
	out.line("\t\t_out.error = \"make a %s with one of its static functions\"\n\t\treturn", g.nameOf(t))
	out.line("\t_out.bytes.encode_u32(_at, _value._kind)")
	return []byte(out.String() + write.String())
}

// valueParameter declares the value of an event, a command or a message. An empty struct needs none.
func (g *gdLanguage) valueParameter(t *flat.Type, name string) string {
	if isEmpty(t) {
		return ""
	}
	return name + ": " + g.nameOf(t)
}
