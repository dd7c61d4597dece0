package table

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// modelled does each operation on a store and on a sorted list, and compares them.
type modelled struct {
	*testing.T
	random *rand.Rand
	rows   *Of[row]
	store  *Store
	mint   *ident.Mint
	owners int

	ids    []ident.ID // the live ones, in order
	values map[ident.ID]*row
	counts map[ident.ID]uint32 // by the first ID of a series
	gone   map[*row]int        // the values of the rows that this step has removed
	walks  []*modelWalk
	adds   int
}

type modelWalk struct {
	Cursor
	rest []ident.ID
}

func (m *modelled) add() {
	m.adds++
	m.mint.ServerOnly = m.random.IntN(4) == 0
	owner := ident.Player(m.random.IntN(m.owners))
	want := ident.ID{Birth: m.mint.Tick, Owner: owner, Serial: 3 << ident.TableShift}
	if m.mint.ServerOnly {
		want.Serial |= ident.ServerOnly
	}
	id, ok := Add(m.rows, row{owner, m.adds})
	if ok != (len(m.ids) < m.store.Cap()) {
		m.Fatalf("Add gave %t with %d entities", ok, len(m.ids))
	}
	if !ok {
		return
	}
	m.counts[want]++
	want.Serial += m.counts[want] - 1
	if id != want {
		m.Fatalf("Add gave %v, want %v", id, want)
	}
	at, _ := slices.BinarySearchFunc(m.ids, id, ident.ID.Compare)
	m.ids = slices.Insert(m.ids, at, id)
	m.values[id] = (*row)(m.store.Row(m.store.Find(id)))
}

func (m *modelled) remove(at int) {
	id := m.ids[at]
	if !m.store.Remove(id) || m.store.Remove(id) || m.store.Find(id) != nil {
		m.Fatalf("%v was not removed exactly once", id)
	}
	m.forget(id)
	m.ids = slices.Delete(m.ids, at, at+1)
}

func (m *modelled) forget(id ident.ID) {
	m.gone[m.values[id]] = m.values[id].value
	delete(m.values, id)
}

// advance takes one step of a walk, and reports whether there was one.
func (m *modelled) advance(w *modelWalk) bool {
	for len(w.rest) > 0 && m.values[w.rest[0]] == nil {
		w.rest = w.rest[1:]
	}
	more := m.store.Next(&w.Cursor)
	if more != (len(w.rest) > 0) || more && (w.ID != w.rest[0] || (*row)(w.Row) != m.values[w.ID]) {
		m.Fatalf("the walk gave %t at %v, want %v", more, w.ID, w.rest[:min(1, len(w.rest))])
	}
	if more {
		w.rest = w.rest[1:]
	}
	return more
}

func (m *modelled) act(removals int) {
	switch action := m.random.IntN(100); {
	case m.random.IntN(1500) == 0:
		m.store.Clear()
		for _, id := range m.ids {
			m.forget(id)
		}
		m.ids = nil
	case action < removals && len(m.ids) > 0:
		m.remove([]int{0, len(m.ids) - 1, len(m.ids) / 2, m.random.IntN(len(m.ids))}[m.random.IntN(4)])
	case action < 70:
		m.add()
	case action < 72 || len(m.walks) == 0:
		m.walks = append(m.walks[max(0, len(m.walks)-2):], &modelWalk{m.store.Walk(), slices.Clone(m.ids)})
	default:
		w := m.walks[m.random.IntN(len(m.walks))]
		for range m.random.IntN(60) {
			m.advance(w)
		}
	}
	if m.store.Len() != len(m.ids) {
		m.Fatalf("the length is %d, want %d", m.store.Len(), len(m.ids))
	}
}

func (m *modelled) endStep() {
	for removed, value := range m.gone {
		if removed.value != value {
			m.Fatal("a removed row was used again within its step")
		}
	}
	clear(m.gone)
	m.walks = nil
	entries, _ := m.store.Sweep()
	if !slices.EqualFunc(entries, m.ids, func(e Entry, id ident.ID) bool { return e.ID == id && (*row)(m.store.Row(&e)) == m.values[id] }) {
		m.Fatal("Sweep gave other entities")
	}
	if (len(entries)+len(m.store.rows.free))%slabRows != 0 {
		m.Fatalf("rows are lost: %d are in use and %d free", len(entries), len(m.store.rows.free))
	}
}

func TestALargeStoreBehavesLikeASortedList(t *testing.T) {
	for seed := range uint64(60) {
		t.Run("", func(t *testing.T) {
			m := modelled{
				T: t, random: rand.New(rand.NewPCG(seed, 0)), owners: []int{1, 3, 8, 1000}[seed%4],
				values: map[ident.ID]*row{}, counts: map[ident.ID]uint32{}, gone: map[*row]int{},
			}
			m.rows, m.store, m.mint = newTable(900)
			for ; m.mint.Tick < 4; m.mint.Tick++ {
				for range 4 {
					removals := m.random.IntN(50)
					for range m.random.IntN(700) {
						m.act(removals)
					}
				}
				m.endStep()
			}
		})
	}
}

func TestAddsForOwnersInTurnSeldomMoveTheEntries(t *testing.T) {
	rows, s, _ := newTable(1 << 16)
	for i := range 1 << 16 {
		Add(rows, row{owner: ident.Player(i % 8)})
	}
	if s.moves > 500 {
		t.Errorf("the entries moved %d times", s.moves)
	}
}

func TestAWalkJumpsOverEvictedEntities(t *testing.T) {
	rows, s, _ := newTable(100)
	for evicted := range int32(1000) {
		id, _ := Add(rows, row{})
		if evicted%2 == 0 {
			s.Remove(id)
		} else {
			s.Clear()
		}
		if got := s.entries[0].runAhead(); got != evicted+1 {
			t.Fatalf("a walk jumps over %d of %d", got, evicted+1)
		}
	}
}
