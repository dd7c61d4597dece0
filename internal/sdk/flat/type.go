// Package flat turns Go values into one buffer that another language reads in place, and back.
//
// A buffer is laid out as C would on a little-endian machine with 64-bit pointers, whatever
// machine writes it. The value comes first, and then whatever it points to. A pointer is an
// offset into the buffer, until [Writer.Locate] makes it an address.
//
// A [Describer] makes the [Type] of each Go type once. A [Writer] and a [Reader] follow
// those, and so do the generators of each language's code.
package flat

import (
	"reflect"
	"slices"
)

// Kind is how a value is laid out.
type Kind uint8

// The kinds. Those up to ID are scalars, each aligned to its size.
const (
	Bool Kind = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	// Int and Uint are Go's int and uint, in 8 bytes.
	Int
	Uint
	Float32
	Float64
	// ID is a key from [Keys], in 4 bytes.
	ID
	// String and Slice are a pointer and a count, in 8 bytes each. A written string ends with a further zero.
	String
	Slice
	Array
	Struct
	// Table is three slices and a pointer, at the offsets below.
	Table
	// Choice is the index of one of its Fields in 4 bytes, and at ChoiceValue a pointer to such a value.
	Choice
)

// The parts of a String, a Slice, a Table and a Choice.
const (
	SliceCount = 8
	// A Table starts with a slice of its entities. TableIDs points to as many keys. TableAdded is
	// the indexes of those that the last buffer lacked, and TableRemoved the keys that only it had.
	TableIDs     = 16
	TableAdded   = 24
	TableRemoved = 40
	ChoiceValue  = 8

	sliceSize, tableSize, choiceSize = 16, 56, 16
	pointerSize, keySize             = 8, 4
)

// Type is the layout of one Go type. Its exported fields are all that a generator needs.
type Type struct {
	Kind Kind
	// A Struct or a Choice has a Name, which another may share, and a Serial of its own. Those count from 1.
	Name   string
	Serial int
	// IsNumber says that tags such as pos and sum apply to it, as they do not to a PlayerID or a Group.
	IsNumber bool
	// Size is at least 1, since C has no empty struct or array.
	Size, Align int
	// Len is that of an Array. Elem is what an Array, a Slice or a Table holds.
	Len  int
	Elem *Type
	// Fields are those of a Struct, or the cases of a Choice.
	Fields []Field

	goType reflect.Type
	// plain says that Go's memory has this very layout, so that a copy writes it.
	plain bool
	// moves write a Struct that is not plain.
	moves []move
}

// Field is a part of a Struct, or a case of a Choice.
type Field struct {
	Name   string
	Type   *Type
	Offset int
	// Tag is its net tag.
	Tag string

	goOffset uintptr
	// indirect says that Go has a pointer to the value.
	indirect bool
}

// move writes one field. If plainBytes is set it copies that many, which may cover several.
type move struct {
	Field
	plainBytes int
}

// IsScalar reports whether the type is a boolean, a number or an ID.
func (t *Type) IsScalar() bool { return t.Kind <= ID }

// HoldsTable reports whether the type is a Table or has one inside. It may be nil.
func (t *Type) HoldsTable() bool {
	return t != nil && (t.Kind == Table || t.Elem.HoldsTable() || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.HoldsTable() }))
}

// GoType returns the type that t describes.
func (t *Type) GoType() reflect.Type { return t.goType }

func alignUp(size, align int) int { return (size + align - 1) / align * align }

// place gives a struct's fields their offsets, and the struct its size and moves.
func (t *Type) place() {
	t.Align = 1
	for i := range t.Fields {
		f := &t.Fields[i]
		f.Offset = alignUp(t.Size, f.Type.Align)
		t.Size = f.Offset + f.Type.Size
		t.Align = max(t.Align, f.Type.Align)
		t.addMove(*f)
	}
	t.Size = alignUp(max(t.Size, 1), t.Align)
	if len(t.moves) == 1 {
		t.plain = t.moves[0].plainBytes == t.Size && int(t.goType.Size()) == t.Size
	}
}

func (t *Type) addMove(f Field) {
	if !f.Type.plain || f.indirect {
		t.moves = append(t.moves, move{Field: f})
		return
	}
	if len(t.moves) > 0 {
		last := &t.moves[len(t.moves)-1]
		size := last.plainBytes
		if size > 0 && last.Offset+size == f.Offset && last.goOffset+uintptr(size) == f.goOffset {
			last.plainBytes += f.Type.Size
			return
		}
	}
	t.moves = append(t.moves, move{f, f.Type.Size})
}
