package tickahead

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/table"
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
	store := table.Peek(&t.rows)
	if e := store.Find(id.id); e != nil {
		return (*T)(store.Row(e))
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
		// The loop's body may assign over the table, which ends the loop.
		store := table.Peek(&t.rows)
		at := store.Walk() // in the loop's header it would be copied for each entity
		for store == table.Peek(&t.rows) && store.Next(&at) {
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
		at := store.WalkOwned(ident.Player(p))
		for store == table.Peek(&t.rows) && store.NextOwned(&at) {
			if !yield(ID{at.ID}, (*T)(at.Row)) {
				return
			}
		}
	}
}

// MarshalJSON gives an object of the entities by ID, oldest first, so that a
// pointer to a world can be logged or handed to a page.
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

// UnmarshalJSON reads what [Table.MarshalJSON] gave, in place of the table's
// entities. They keep their IDs, so references between them hold. After an error
// the table is as it was.
//
// It is for a world of your own, as in a tool or a test. A table that a game runs,
// as in Init, a step or a view, makes its own IDs, and gives an error.
func (t *Table[T]) UnmarshalJSON(text []byte) error {
	var read map[ID]*T
	if err := json.Unmarshal(text, &read); err != nil || read == nil {
		return err
	}
	if table.Peek(&t.rows).Running() {
		return errors.New("tickahead: JSON cannot be read into a Table that a game runs; read it into a new world, and Add the entities from there")
	}
	entities := make(map[ident.ID]*T, len(read))
	for id, entity := range read {
		if id.IsZero() || entity == nil {
			return fmt.Errorf("tickahead: the entry %q of a Table is no entity; each needs an ID and an object", id)
		}
		entities[id.id] = entity
	}
	table.Fill(&t.rows, entities)
	return nil
}
