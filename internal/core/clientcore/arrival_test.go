package clientcore

import (
	"testing"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/world/schema"
)

func TestAPredictionIsSuspendedUnlessItHasMadeTheCutItself(t *testing.T) {
	const catchUp = 10
	for name, test := range map[string]struct {
		confirmed, predicted position
		suspended            bool
	}{
		"it has made the cut":        {position{105, 102}, position{110, 102}, false},
		"the server alone has":       {position{105, 102}, position{110, 0}, true},
		"uncorrected for the most":   {position{140, 102}, position{145, 102}, false},
		"uncorrected for too long":   {position{141, 102}, position{145, 102}, true},
		"as far behind as it may be": {position{120, 102}, position{110, 102}, false},
		"too far behind":             {position{121, 102}, position{110, 102}, true},
	} {
		var a arrival
		a.noteWhole(position{tick: 100})
		a.notePartial(test.confirmed, test.predicted, catchUp)
		if a.suspended != test.suspended {
			t.Errorf("%s: suspended is %t", name, a.suspended)
		}
	}
}

func TestOnlyTheFirstWholeWorldOfALevelRestartsThePrediction(t *testing.T) {
	var a arrival
	a.notePartial(position{5, 3}, position{5, 0}, 10)
	if !a.noteWhole(position{8, 3}) || a.suspended {
		t.Error("the world that completes a level does not restart it")
	}
	if a.noteWhole(position{9, 3}) {
		t.Error("the next one does")
	}
	if !a.wasPartialAt(view.At(7)) || a.wasPartialAt(view.At(8)) {
		t.Errorf("the level is whole from tick %d, want 8", a.wholeSince)
	}
	if !a.noteWhole(position{10, 10}) {
		t.Error("a level that comes in one snapshot does not")
	}
}

func TestOneWorldHasEveryRowOfOneTick(t *testing.T) {
	s := &schema.Schema{Tables: make([]schema.Table, 2)}
	same := &snapshot.Confirmed{Tick: 4, KnownAt: [][]ident.Tick{{4}, {4, 4}}}
	mixed := &snapshot.Confirmed{Tick: 4, KnownAt: [][]ident.Tick{{4}, {3, 4}}}
	if !isOneWorld(s, same, 3) || isOneWorld(s, same, 4) || isOneWorld(s, same, 2) || isOneWorld(s, mixed, 3) {
		t.Error("only three rows of tick 4 are that tick's world of three")
	}
}
