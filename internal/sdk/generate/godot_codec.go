package generate

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// gdScalar is how GDScript holds a scalar.
type gdScalar struct {
	// name is its type, and code ends the names of PackedByteArray's functions for it.
	name, code string
	// packed is the array that has the same layout, if any, and convert makes one from bytes.
	packed, convert string
	// These are both 0 if every value fits.
	lowest, highest int64
}

var (
	gdInt64   = gdScalar{name: "int", code: "s64", packed: "PackedInt64Array", convert: ".to_int64_array()"}
	gdUint32  = gdScalar{name: "int", code: "u32", highest: math.MaxUint32}
	gdScalars = map[flat.Kind]gdScalar{
		flat.Bool:    {name: "bool", code: "u8"},
		flat.Int8:    {name: "int", code: "s8", lowest: math.MinInt8, highest: math.MaxInt8},
		flat.Uint8:   {name: "int", code: "u8", packed: "PackedByteArray", highest: math.MaxUint8},
		flat.Int16:   {name: "int", code: "s16", lowest: math.MinInt16, highest: math.MaxInt16},
		flat.Uint16:  {name: "int", code: "u16", highest: math.MaxUint16},
		flat.Int32:   {name: "int", code: "s32", packed: "PackedInt32Array", convert: ".to_int32_array()", lowest: math.MinInt32, highest: math.MaxInt32},
		flat.Float32: {name: "float", code: "float", packed: "PackedFloat32Array", convert: ".to_float32_array()"},
		flat.Float64: {name: "float", code: "double", packed: "PackedFloat64Array", convert: ".to_float64_array()"},
		flat.Uint32:  gdUint32, flat.ID: gdUint32,
		flat.Int64: gdInt64, flat.Uint64: gdInt64, flat.Int: gdInt64, flat.Uint: gdInt64,
	}
)

func isPacked(t *flat.Type) bool { return isList(t) && gdScalars[t.Elem.Kind].packed != "" }

func (g *gdLanguage) nameOf(t *flat.Type) string {
	switch {
	case t.IsScalar():
		return gdScalars[t.Kind].name
	case t.Kind == flat.String:
		return "String"
	case isPacked(t):
		return gdScalars[t.Elem.Kind].packed
	case isList(t) && isList(t.Elem) && !isPacked(t.Elem): // GDScript has no nested types
		return "Array[Array]"
	case isList(t):
		return "Array[" + g.nameOf(t.Elem) + "]"
	}
	return g.classes[keyOf(t)]
}

func (g *gdLanguage) zeroOf(t *flat.Type) string {
	switch {
	case t.IsScalar():
		return map[string]string{"bool": "false", "int": "0", "float": "0.0"}[g.nameOf(t)]
	case t.Kind == flat.String:
		return `""`
	case isList(t):
		return "_Codec.new_" + g.lists[keyOf(t)] + "()"
	}
	return g.nameOf(t) + ".new()"
}

// read returns an expression for the value in _bytes at an offset. It reuses old, if that is an object or an Array.
func (g *gdLanguage) read(t *flat.Type, old, at string) string {
	switch {
	case t.Kind == flat.Bool:
		return fmt.Sprintf("_bytes.decode_u8(%s) != 0", at)
	case t.IsScalar():
		return fmt.Sprintf("_bytes.decode_%s(%s)", gdScalars[t.Kind].code, at)
	case t.Kind == flat.String:
		return fmt.Sprintf("%sNative.text(_bytes, %s)", g.prefix, at)
	case isPacked(t):
		return fmt.Sprintf("_Codec.read_%s(_bytes, %s)", g.lists[keyOf(t)], at)
	case isList(t):
		return fmt.Sprintf("_Codec.read_%s(_bytes, %s, %s)", g.lists[keyOf(t)], at, old)
	}
	return fmt.Sprintf("%s._read(_bytes, %s)", old, at)
}

func (g *gdLanguage) readNew(t *flat.Type, at string) string { return g.read(t, g.zeroOf(t), at) }

// readInto returns a statement that sets a variable.
func (g *gdLanguage) readInto(t *flat.Type, variable, at string) string {
	switch {
	case t.Kind == flat.Choice: // only the options hold one, and they are never read
		return "pass"
	case t.IsScalar() || t.Kind == flat.String || isPacked(t):
		return variable + " = " + g.read(t, variable, at)
	}
	return g.read(t, variable, at)
}

// write returns a statement that puts a value into _out. field is an expression that names it in an error.
func (g *gdLanguage) write(t *flat.Type, value, at, field string) string {
	scalar := gdScalars[t.Kind]
	switch {
	case t.Kind == flat.Bool:
		value = "1 if " + value + " else 0"
	case scalar.highest != 0:
		value = fmt.Sprintf("_out.fit(%s, %d, %d, %s)", value, scalar.lowest, scalar.highest, field)
	case t.Kind == flat.String:
		return fmt.Sprintf("_out.put_bytes(%s, %s.to_utf8_buffer())", at, value)
	case isList(t):
		return fmt.Sprintf("_Codec.write_%s(_out, %s, %s, %s)", g.lists[keyOf(t)], at, value, field)
	case !t.IsScalar():
		return fmt.Sprintf("%s._write(_out, %s, %s)", g.nameOf(t), at, value)
	}
	return fmt.Sprintf("_out.bytes.encode_%s(%s, %s)", scalar.code, at, value)
}

// codec has the functions that make, read and write each array and slice.
func (g *gdLanguage) codec() []byte {
	var out text
	out.line("# %s\nextends RefCounted\n## Makes, reads and writes each type of array.\n", Mark)
	out.line("const _Codec := preload(\"codec.gd\")\nconst _Writer := preload(\"writer.gd\")")
	for _, t := range g.types() {
		if !isList(t) {
			continue
		}
		g.writeListMaker(&out, t)
		g.writeListReader(&out, t)
		if !t.HoldsTable() {
			g.writeListWriter(&out, t)
		}
	}
	return []byte(out.String())
}

func (g *gdLanguage) writeListMaker(out *text, t *flat.Type) {
	out.line("\n\nstatic func new_%s() -> %s:\n\tvar list: %[2]s = []", g.lists[keyOf(t)], g.nameOf(t))
	switch {
	case t.Len == 0:
	case t.Elem.IsScalar():
		out.line("\tlist.resize(%d)\n\tlist.fill(%s)", t.Len, g.zeroOf(t.Elem))
	default:
		out.line("\tfor i in %d:\n\t\tlist.append(%s)", t.Len, g.zeroOf(t.Elem))
	}
	out.line("\treturn list")
}

func (g *gdLanguage) writeListReader(out *text, t *flat.Type) {
	first, count := "_at", strconv.Itoa(t.Len)
	if t.Kind == flat.Slice {
		first = "_bytes.decode_s64(_at)"
		count = fmt.Sprintf("_bytes.decode_s64(_at + %d)", flat.SliceCount)
	}
	reused := ", list: " + g.nameOf(t)
	if isPacked(t) {
		reused = ""
	}
	out.line("\n\nstatic func read_%s(_bytes: PackedByteArray, _at: int%s) -> %s:", g.lists[keyOf(t)], reused, g.nameOf(t))
	out.line("\tvar first := %s\n\tvar count := %s", first, count)
	if isPacked(t) {
		out.line("\treturn _bytes.slice(first, first + count * %d)%s", t.Elem.Size, gdScalars[t.Elem.Kind].convert)
		return
	}
	out.line("\twhile list.size() < count:\n\t\tlist.append(%s)\n\tlist.resize(count)", g.zeroOf(t.Elem))
	out.line("\tfor i in count:\n\t\t%s\n\treturn list", g.readInto(t.Elem, "list[i]", fmt.Sprint("first + i * ", t.Elem.Size)))
}

// writeListWriter takes any kind of array, since one inside another has no declared type.
func (g *gdLanguage) writeListWriter(out *text, t *flat.Type) {
	out.line("\n\nstatic func write_%s(_out: _Writer, _at: int, list: Variant, _field: String) -> void:", g.lists[keyOf(t)])
	switch {
	case t.Kind == flat.Slice && t.Elem.Kind == flat.Uint8:
		out.line("\t_out.put_bytes(_at, list)")
		return
	case t.Kind == flat.Slice:
		out.line("\tvar count: int = list.size()\n\tvar first := _out.point_to_list(_at, count, %d)", t.Elem.Size)
	default:
		out.line("\tvar count := _out.fit_length(list.size(), %d, _field)\n\tvar first := _at", t.Len)
	}
	out.line("\tfor i in count:\n\t\t%s", g.write(t.Elem, "list[i]", fmt.Sprint("first + i * ", t.Elem.Size), "_field"))
}
