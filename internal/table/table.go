// Package table stores the entities of one type, in ID order.
//
// [Of] has no exported field or method, so the public Table can embed it
// without showing any of this package.
package table

import (
	"reflect"
	"unsafe"

	"github.com/tickahead/tickahead/internal/ident"
)

// Of is the typed face of a [Store].
type Of[T any] struct {
	_     noCopy
	store Store
}

// noCopy makes go vet object to copying whatever contains it.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// slabRows is how many rows are allocated together. Rows never move.
const slabRows = 32

func (t *Of[T]) open() *Store {
	if t.store.refill == nil {
		t.store.refill = func(free []unsafe.Pointer) []unsafe.Pointer {
			slab := make([]T, slabRows)
			for i := len(slab) - 1; i >= 0; i-- {
				free = append(free, unsafe.Pointer(&slab[i]))
			}
			return free
		}
		t.store.wipe = func(row unsafe.Pointer) { *(*T)(row) = *new(T) }
	}
	return &t.store
}

func (*Of[T]) rowType() reflect.Type { return reflect.TypeFor[T]() }

// Holder is a pointer to any type that embeds an [Of].
type Holder interface {
	open() *Store
	rowType() reflect.Type
}

// Open returns the storage of h.
func Open(h Holder) *Store { return h.open() }

// RowType returns the type of h's entities.
func RowType(h Holder) reflect.Type { return h.rowType() }

// Peek returns the storage of t, for calls that add no row.
func Peek[T any](t *Of[T]) *Store { return &t.store }

// Add stores a copy of row under a new ID, unless the table is full.
func Add[T any](t *Of[T], row T) (ident.ID, bool) {
	s := t.open()
	at := s.take()
	*(*T)(at) = row
	return s.insert(at)
}
