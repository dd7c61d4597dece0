package tickahead

import (
	"encoding/json"
	"iter"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/table"
)

// Table holds the entities of one struct type. As a field of the world it
// needs a capacity: `net:"len=256"`. It costs its live entities, not its capacity.
//
// Adding and removing while iterating is safe, and pointers to entities stay
// valid until the step returns. A Table must not be copied; go vet checks that.
type Table[T any] struct{ rows[T] }

type rows[T any] = table.Of[T]

// Add stores a copy of entity and returns its ID. If the table is full it
// stores nothing and returns false.
func (t *Table[T]) Add(entity T) (ID, bool) {
	id, ok := table.Add(&t.rows, entity)
	return ID{id}, ok
}

// Get returns the entity with that ID, or nil if there is none.
func (t *Table[T]) Get(id ID) *T {
	if e := table.Peek(&t.rows).Find(id.id); e != nil {
		return (*T)(e.Row)
	}
	return nil
}

// Remove removes an entity, and reports whether it was there.
func (t *Table[T]) Remove(id ID) bool { return table.Peek(&t.rows).Remove(id.id) }

// Clear removes every entity.
func (t *Table[T]) Clear() { table.Peek(&t.rows).Clear() }

// Len returns the number of entities.
func (t *Table[T]) Len() int { return table.Peek(&t.rows).Len() }

// Cap returns the table's capacity.
func (t *Table[T]) Cap() int { return table.Peek(&t.rows).Cap() }

// All iterates in ID order, which is oldest first. Entities that are added or
// removed along the way are not visited.
func (t *Table[T]) All() iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		store := table.Peek(&t.rows)
		for at := store.Walk(); store.Next(&at); {
			if !yield(ID{at.ID}, (*T)(at.Row)) {
				return
			}
		}
	}
}

// OwnedBy is like All, for the entities whose field tagged owner is p. It
// looks at every entity, except in [Game.Sight], where it has an index.
func (t *Table[T]) OwnedBy(p PlayerID) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		store := table.Peek(&t.rows)
		for at := store.WalkOwned(ident.Player(p)); store.NextOwned(&at); {
			if !yield(ID{at.ID}, (*T)(at.Row)) {
				return
			}
		}
	}
}

// MarshalJSON gives an object of the entities by ID, oldest first, so that a
// pointer to a world can be logged or handed to a page. It cannot be read back into a Table.
func (t *Table[T]) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for id, entity := range t.All() {
		fields, err := json.Marshal(entity)
		if err != nil {
			return nil, err
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(append(text, `"`+id.String()+`":`...), fields...)
	}
	return append(text, '}'), nil
}
