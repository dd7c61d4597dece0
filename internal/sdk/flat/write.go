package flat

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/table"
)

// Writer writes values of one Type, each over the last. It remembers the entities of each
// table, so that those which stay need no look-up of their keys. Once its buffer has
// grown, it allocates only for new keys. It is not safe for concurrent use.
type Writer struct {
	Keys *Keys

	buffer []byte
	// pointers is where in the buffer they are.
	pointers []int
	// tables is in the order in which a value's tables are met, which never changes.
	tables    []*roster
	nextTable int
}

// Write returns the buffer for the value, which is valid until the next call.
func (w *Writer) Write(t *Type, value unsafe.Pointer) []byte {
	w.buffer = w.buffer[:0]
	w.pointers = w.pointers[:0]
	w.nextTable = 0
	w.write(t, w.extend(t.Size), value)
	return w.buffer
}

// Locate turns the offsets in the last buffer into addresses, and returns its own. Call it once.
func (w *Writer) Locate() unsafe.Pointer {
	start := unsafe.Pointer(unsafe.SliceData(w.buffer))
	for _, at := range w.pointers {
		w.put64(at, binary.LittleEndian.Uint64(w.buffer[at:])+uint64(uintptr(start)))
	}
	return start
}

// Len returns the size of the last buffer.
func (w *Writer) Len() int { return len(w.buffer) }

// CopyLocated copies the last buffer after [Writer.Locate], with offsets again in place of its addresses.
func (w *Writer) CopyLocated(to []byte) {
	copy(to, w.buffer)
	start := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(w.buffer))))
	for _, at := range w.pointers {
		binary.LittleEndian.PutUint64(to[at:], binary.LittleEndian.Uint64(to[at:])-start)
	}
}

// extend adds at least size zeroes, and returns where they start. It adds some even
// for none, so that no address lies past the buffer. Go aligns a block of 16 bytes or more to 8.
func (w *Writer) extend(size int) (at int) {
	const leastBlock = 16
	at = len(w.buffer)
	size = alignUp(max(size, 1), pointerSize)
	w.buffer = slices.Grow(w.buffer, max(size, leastBlock))[:at+size]
	clear(w.buffer[at:])
	return at
}

func (w *Writer) put32(at int, v uint32) { binary.LittleEndian.PutUint32(w.buffer[at:], v) }

func (w *Writer) put64(at int, v uint64) { binary.LittleEndian.PutUint64(w.buffer[at:], v) }

// point makes room for size bytes, and writes a pointer to them.
func (w *Writer) point(at, size int) (target int) {
	target = w.extend(size)
	w.put64(at, uint64(target))
	w.pointers = append(w.pointers, at)
	return target
}

func (w *Writer) copy(at int, from unsafe.Pointer, size int) {
	copy(w.buffer[at:], unsafe.Slice((*byte)(from), size))
}

func (w *Writer) write(t *Type, at int, value unsafe.Pointer) {
	if t.plain {
		w.copy(at, value, t.Size)
		return
	}
	switch t.Kind {
	case Int:
		w.put64(at, uint64(*(*int)(value)))
	case Uint:
		w.put64(at, uint64(*(*uint)(value)))
	case ID:
		w.put32(at, w.Keys.Of(*(*ident.ID)(value)))
	case String:
		text := *(*string)(value)
		target := w.point(at, len(text)+1)
		copy(w.buffer[target:], text)
		w.put64(at+SliceCount, uint64(len(text)))
	case Slice:
		slice := (*sliceHeader)(value)
		w.writeElements(t.Elem, w.point(at, slice.len*t.Elem.Size), slice.data, slice.len)
		w.put64(at+SliceCount, uint64(slice.len))
	case Array:
		w.writeElements(t.Elem, at, value, t.Len)
	case Struct:
		w.writeFields(t, at, value)
	case Table:
		w.writeTable(t, at, value)
	case Choice:
		chosen := (*Chosen)(value)
		held := t.Fields[chosen.Case].Type
		w.put32(at, uint32(chosen.Case))
		w.write(held, w.point(at+ChoiceValue, held.Size), chosen.Value)
	}
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func (w *Writer) writeElements(t *Type, at int, first unsafe.Pointer, count int) {
	if t.plain {
		w.copy(at, first, count*t.Size)
		return
	}
	stride := t.goType.Size()
	for i := range count {
		w.write(t, at+i*t.Size, unsafe.Add(first, uintptr(i)*stride))
	}
}

func (w *Writer) writeFields(t *Type, at int, value unsafe.Pointer) {
	for i := range t.moves {
		m := &t.moves[i]
		field := unsafe.Add(value, m.goOffset)
		switch {
		case m.plainBytes > 0:
			w.copy(at+m.Offset, field, m.plainBytes)
		case m.indirect:
			w.write(m.Type, at+m.Offset, *(*unsafe.Pointer)(field))
		default:
			w.write(m.Type, at+m.Offset, field)
		}
	}
}

func (w *Writer) writeTable(t *Type, at int, value unsafe.Pointer) {
	if w.nextTable == len(w.tables) {
		w.tables = append(w.tables, new(roster))
	}
	r := w.tables[w.nextTable]
	w.nextTable++

	store := table.Open(reflect.NewAt(t.goType, value).Interface().(table.Holder))
	count := store.Len()
	entity := w.point(at, count*t.Elem.Size)
	w.put64(at+SliceCount, uint64(count))
	r.begin()
	cursor := store.Walk()
	for store.Next(&cursor) {
		r.ids = append(r.ids, cursor.ID)
		w.write(t.Elem, entity, cursor.Row)
		entity += t.Elem.Size
	}
	r.end(w.Keys)

	w.writeNumbers(at+TableIDs, r.keys)
	w.writeNumbers(at+TableAdded, r.added)
	w.put64(at+TableAdded+SliceCount, uint64(len(r.added)))
	w.writeNumbers(at+TableRemoved, r.removed)
	w.put64(at+TableRemoved+SliceCount, uint64(len(r.removed)))
}

func (w *Writer) writeNumbers(at int, numbers []uint32) {
	size := len(numbers) * keySize
	w.copy(w.point(at, size), unsafe.Pointer(unsafe.SliceData(numbers)), size)
}
