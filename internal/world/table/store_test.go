package table

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/test/property"
)

type row struct {
	owner ident.Player
	value int
}

func newTable(capacity int) (*Of[row], *Store, *ident.Mint) {
	rows, mint := new(Of[row]), new(ident.Mint)
	Open(rows).Bind(&Binding{Index: 3, Capacity: capacity, HasOwner: true, Mint: mint})
	return rows, Open(rows), mint
}

func TestWalkBehavesLikeAMapUnderChange(t *testing.T) {
	const capacity = 2 * slabRows
	property.Check(t, func(t *rapid.T) {
		rows, s, mint := newTable(capacity)
		live, used := map[ident.ID]*row{}, map[ident.ID]bool{}
		sorted := func() []ident.ID { return slices.SortedFunc(maps.Keys(live), ident.ID.Compare) }
		change := func() {
			if len(live) > 0 && rapid.IntRange(0, 3).Draw(t, "action") == 3 {
				id := rapid.SampledFrom(sorted()).Draw(t, "removed")
				delete(live, id)
				if !s.Remove(id) || s.Remove(id) || s.Find(id) != nil {
					t.Fatalf("%v was not removed exactly once", id)
				}
				return
			}
			mint.ServerOnly = rapid.Bool().Draw(t, "server only")
			id, ok := Add(rows, row{owner: ident.Player(rapid.IntRange(0, 3).Draw(t, "owner"))})
			if ok != (len(live) < capacity) || used[id] {
				t.Fatalf("Add gave %v, %t with %d rows", id, ok, len(live))
			}
			if ok {
				live[id] = (*row)(s.Row(s.Find(id)))
				used[id] = true
			}
		}
		for ; mint.Tick < 6; mint.Tick++ {
			for range 5 {
				change()
			}
			at := s.Walk()
			for _, id := range sorted() {
				if live[id] == nil {
					continue
				}
				if !s.Next(&at) || at.ID != id || (*row)(at.Row) != live[id] || live[id].owner != id.Owner {
					t.Fatalf("the walk came to %v, want %v", at.ID, id)
				}
				change()
			}
			if s.Next(&at) {
				t.Fatalf("the walk came to %v, which was added during it", at.ID)
			}
			if entries, _ := s.Sweep(); len(entries) != len(live) || s.Len() != len(live) {
				t.Fatalf("%d entries and a length of %d, want %d", len(entries), s.Len(), len(live))
			}
		}
	})
}

func TestAnAssignmentOverATableLeavesItsStoreWhole(t *testing.T) {
	rows, s, _ := newTable(4)
	id, _ := Add(rows, row{})
	*rows = Of[row]{}
	if Peek(rows).Len() != 0 {
		t.Error("the table is not empty")
	}
	if replaced := Attach(rows, s); replaced != nil || Peek(rows).Find(id) == nil {
		t.Errorf("%v was replaced, and the table has %d entities", replaced, Peek(rows).Len())
	}
}

func TestCountsDoNotOverflow(t *testing.T) {
	rows, s, _ := newTable(4)
	s.Replace([]ident.ID{{Serial: 3<<ident.TableShift | (ident.MaxCount - 1)}})
	_, last := Add(rows, row{})
	_, beyond := Add(rows, row{})
	if _, refused := s.Sweep(); !last || beyond || refused != 1 {
		t.Errorf("the last count: %t; the one beyond: %t; %d refused", last, beyond, refused)
	}
}

func TestReplaceKeepsRowsThatStayAndWipesNewOnes(t *testing.T) {
	rows, s, _ := newTable(4)
	Add(rows, row{value: 1})
	kept, _ := Add(rows, row{value: 2})
	Add(rows, row{value: 3})
	entries := s.Replace([]ident.ID{kept, {Birth: 9}})
	if len(entries) != 2 || s.Len() != 2 || (*row)(s.Row(&entries[0])).value != 2 || *(*row)(s.Row(&entries[1])) != (row{}) {
		t.Errorf("the table holds %v", entries)
	}
	if len(s.rows.free) != slabRows-2 {
		t.Errorf("%d rows are free, want %d", len(s.rows.free), slabRows-2)
	}
}
