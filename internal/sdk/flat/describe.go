package flat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/world/table"
)

// Chosen is the Go value of a Choice.
type Chosen struct {
	Case  int
	Value unsafe.Pointer
}

// Named is a Go type with the name that it has as a parameter or a case.
type Named struct {
	Name string
	Type reflect.Type
}

// Describer makes one Type for each Go type. The zero value works.
type Describer struct {
	// Skip, if set, leaves out further fields.
	Skip func(in reflect.Type, f reflect.StructField) bool
	// Rename, if set, gives a struct another name than its own, or else "".
	Rename func(reflect.Type) string

	types  map[reflect.Type]*Type // nil while it is being described
	serial int
}

var (
	playerType = reflect.TypeFor[tickahead.PlayerID]()
	groupType  = reflect.TypeFor[tickahead.Group]()
	idType     = reflect.TypeFor[tickahead.ID]()
	holderType = reflect.TypeFor[table.Holder]()

	scalars = map[reflect.Kind]Kind{
		reflect.Bool: Bool, reflect.Int8: Int8, reflect.Uint8: Uint8, reflect.Int16: Int16, reflect.Uint16: Uint16,
		reflect.Int32: Int32, reflect.Uint32: Uint32, reflect.Int64: Int64, reflect.Uint64: Uint64,
		reflect.Int: Int, reflect.Uint: Uint, reflect.Float32: Float32, reflect.Float64: Float64,
	}
)

// HasTag reports whether a field has that word in its net tag.
func HasTag(f reflect.StructField, word string) bool {
	return slices.ContainsFunc(strings.Split(f.Tag.Get("net"), ","), func(tag string) bool { return strings.TrimSpace(tag) == word })
}

// Describe returns the layout of t. A struct with no name of its own is called place.
// Fields that a client is never sent are left out. A pointer tagged `flat:"indirect"` stands for its value.
func (d *Describer) Describe(t reflect.Type, place string) (*Type, error) {
	if known, seen := d.types[t]; seen {
		if known == nil {
			return nil, fmt.Errorf("%v contains itself", t)
		}
		return known, nil
	}
	d.remember(t, nil)
	described, err := d.describeNew(t, place)
	if err != nil {
		delete(d.types, t)
		return nil, err
	}
	d.remember(t, described)
	return described, nil
}

func (d *Describer) remember(t reflect.Type, described *Type) {
	if d.types == nil {
		d.types = map[reflect.Type]*Type{}
	}
	d.types[t] = described
}

func (d *Describer) describeNew(t reflect.Type, place string) (_ *Type, err error) {
	out := &Type{goType: t, Size: sliceSize, Align: pointerSize}
	scalar, isScalar := scalars[t.Kind()]
	switch {
	case isScalar:
		out.Kind = scalar
		if scalar != Int && scalar != Uint {
			out.Align = int(t.Size())
		}
		out.Size = out.Align
		out.plain = out.Size == int(t.Size())
		out.IsNumber = scalar != Bool && t != playerType && t != groupType
	case isID(t):
		return &Type{goType: t, Kind: ID, Size: keySize, Align: keySize}, nil
	case t.PkgPath() == idType.PkgPath() && reflect.PointerTo(t).Implements(holderType):
		out.Kind = Table
		out.Size = tableSize
		out.Elem, err = d.Describe(entityOf(t), place)
	case t.Kind() == reflect.String:
		out.Kind = String
	case t.Kind() == reflect.Slice:
		out.Kind = Slice
		out.Elem, err = d.Describe(t.Elem(), place)
	case t.Kind() == reflect.Array:
		return d.describeArray(t, place)
	case t.Kind() == reflect.Struct:
		return d.describeStruct(t, place)
	default:
		err = fmt.Errorf("a value of type %v cannot be given to another language", t)
	}
	return out, err
}

// isID is also true of a game's own type, as in "type ShipID tickahead.ID". A game cannot name the field's type.
func isID(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == idType.Field(0).Type
}

// entityOf returns what a Table holds. Each language needs a struct there, and an ID is one only in Go.
func entityOf(t reflect.Type) reflect.Type {
	row := table.RowType(reflect.New(t).Interface().(table.Holder))
	if isID(row) {
		return reflect.TypeFor[struct{ Value tickahead.ID }]()
	}
	return row
}

func (d *Describer) describeArray(t reflect.Type, place string) (*Type, error) {
	elem, err := d.Describe(t.Elem(), place)
	if err != nil {
		return nil, err
	}
	size := max(t.Len(), 1) * elem.Size
	return &Type{goType: t, Kind: Array, Len: t.Len(), Elem: elem, Size: size, Align: elem.Align, plain: elem.plain && t.Len() > 0}, nil
}

func (d *Describer) describeStruct(t reflect.Type, place string) (*Type, error) {
	out := d.newType(t, Struct, cmp.Or(d.nameOf(t), place))
	for f := range t.Fields() {
		if f.Name == "_" || HasTag(f, "-") || HasTag(f, "server") || d.Skip != nil && d.Skip(t, f) {
			continue
		}
		field := Field{Name: f.Name, Tag: f.Tag.Get("net"), goOffset: f.Offset}
		held := f.Type
		if f.Tag.Get("flat") == "indirect" {
			held = held.Elem()
			field.indirect = true
		}
		var err error
		field.Type, err = d.Describe(held, out.Name+"_"+f.Name)
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", out.Name, f.Name, err)
		}
		out.Fields = append(out.Fields, field)
	}
	out.place()
	return out, nil
}

// nameOf calls Pair[geo.Point] Pair_Point, so that its name does not depend on which other pairs the game has.
func (d *Describer) nameOf(t reflect.Type) string {
	if d.Rename != nil {
		if name := d.Rename(t); name != "" {
			return name
		}
	}
	name, arguments, isGeneric := strings.Cut(t.Name(), "[")
	if !isGeneric || strings.Contains(arguments, "{") { // a struct that is spelt out gives no name
		return name
	}
	// This runs in the browser's client too, where package regexp would add 130 kB.
	for word := range strings.FieldsFuncSeq(arguments, func(r rune) bool { return strings.ContainsRune("[],*", r) }) {
		name += "_" + word[strings.LastIndexByte(word, '.')+1:] // without its package
	}
	return name
}

func (d *Describer) newType(t reflect.Type, kind Kind, name string) *Type {
	d.serial++
	return &Type{goType: t, Kind: kind, Name: name, Serial: d.serial}
}

// DeclareChoice has t, whose underlying type is that of [Chosen], described as a choice of the cases.
func (d *Describer) DeclareChoice(t reflect.Type, cases []Named) (err error) {
	out := d.newType(t, Choice, t.Name())
	out.Size = choiceSize
	out.Align = pointerSize
	out.Fields, err = d.fields(cases)
	d.remember(t, out)
	return err
}

// Tuple returns a struct of the parts. Its Go value is an array with a pointer to each.
func (d *Describer) Tuple(parts []Named) (_ *Type, err error) {
	out := d.newType(reflect.ArrayOf(len(parts), reflect.TypeFor[unsafe.Pointer]()), Struct, "")
	out.Fields, err = d.fields(parts)
	if err != nil {
		return nil, err
	}
	for i := range out.Fields {
		out.Fields[i].indirect = true
		out.Fields[i].goOffset = uintptr(i) * unsafe.Sizeof(unsafe.Pointer(nil))
	}
	out.place()
	return out, nil
}

func (d *Describer) fields(parts []Named) (fields []Field, _ error) {
	for _, part := range parts {
		described, err := d.Describe(part.Type, part.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.Name, err)
		}
		fields = append(fields, Field{Name: part.Name, Type: described})
	}
	return fields, nil
}
