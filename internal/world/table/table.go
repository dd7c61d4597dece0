// Package table stores the entities of one type, in ID order.
//
// [Of] has no exported field or method, so the public Table can embed it
// without showing any of this package.
package table

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// Of is a [Store] with its row type.
//
// It holds only a pointer, so a game that assigns over a table, or copies one,
// cannot damage the store: a copy is the same table, and [Attach] undoes an assignment.
type Of[T any] struct {
	_     noCopy
	store *Store // nil until a game runs it, or it is first added to
}

// noCopy makes go vet object to copying whatever contains it.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

func (t *Of[T]) open() *Store {
	if t.store == nil {
		t.store = &Store{binding: looseBinding(t.rowType()), rows: newPool[T]()}
	}
	return t.store
}

func (t *Of[T]) place() **Store { return &t.store }

func (*Of[T]) rowType() reflect.Type { return reflect.TypeFor[T]() }

// Holder is a pointer to any type that embeds an [Of].
type Holder interface {
	open() *Store
	place() **Store
	rowType() reflect.Type
}

// Open returns the storage of h.
func Open(h Holder) *Store { return h.open() }

// RowType returns the type of h's entities.
func RowType(h Holder) reflect.Type { return h.rowType() }

// Attach makes s the storage of h again. It returns what h had in its place,
// which is s unless h has been assigned to, and may be nil.
func Attach(h Holder, s *Store) (replaced *Store) {
	replaced, *h.place() = *h.place(), s
	return replaced
}

// empty stands for the store of every table that has none. Nothing writes to it.
var empty Store

// Peek returns the storage of t, for calls that add no row.
func Peek[T any](t *Of[T]) *Store {
	if t.store == nil {
		return &empty
	}
	return t.store
}

// Fill makes t hold exactly those entities. No game may be running t, since
// their IDs could be ones that it is yet to make.
func Fill[T any](t *Of[T], entities map[ident.ID]*T) {
	t.store = nil // a copy of t keeps what it had
	s := t.open()
	for _, e := range s.Replace(slices.SortedFunc(maps.Keys(entities), ident.ID.Compare)) {
		*(*T)(s.Row(&e)) = *entities[e.ID]
	}
}

// Add stores a copy of row under a new ID, unless the table is full.
func Add[T any](t *Of[T], row T) (ident.ID, bool) {
	s := t.open()
	at := s.rows.take()
	*(*T)(s.rows.row(at)) = row
	return s.insert(at)
}
