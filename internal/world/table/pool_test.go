package table

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// Only the pool points at a slab, so it alone keeps the rows, and what they point at, from the collector.
func TestRowsOutliveACollection(t *testing.T) {
	var names Of[string]
	var ids []ident.ID
	for i := range 5 * slabRows {
		id, _ := Add(&names, "entity "+strconv.Itoa(i))
		ids = append(ids, id)
	}
	runtime.GC()
	var others Of[string]
	for i := range ids {
		Add(&others, "object "+strconv.Itoa(i)) // this would take any memory that was freed
	}
	s := Peek(&names)
	for i, id := range ids {
		if got := *(*string)(s.Row(s.Find(id))); got != "entity "+strconv.Itoa(i) {
			t.Fatalf("entity %d is %q", i, got)
		}
	}
}

func TestATableCanHoldRowsOfNoSize(t *testing.T) {
	var marks Of[struct{}]
	for i := range 2 * slabRows {
		id, ok := Add(&marks, struct{}{})
		if s := Peek(&marks); !ok || s.Row(s.Find(id)) == nil {
			t.Fatalf("entity %d has no row", i)
		}
	}
}
