package clientcore

import (
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/snapshot"
)

func TestTheViewWaitsForWholeSnapshots(t *testing.T) {
	w := wholeWait{limit: 2}
	note := func(packet snapshot.Packet, levelComplete, want bool) {
		t.Helper()
		if got := w.note(packet, levelComplete); got != want {
			t.Errorf("the playhead can count on %+v: %t, want %t", packet, got, want)
		}
	}
	take := func(when string, want ident.Tick) {
		t.Helper()
		if got := w.take(w.newest, false); got != want {
			t.Errorf("%s, the view is given tick %d, want %d", when, got, want)
		}
	}
	note(snapshot.Packet{Tick: 1, Lead: true}, true, false)
	take("with nothing to show yet", 1)
	note(snapshot.Packet{Tick: 2, Lead: true}, true, false)
	take("while a packet is missing", 0)
	note(snapshot.Packet{Tick: 2, Whole: true}, true, true)
	note(snapshot.Packet{Tick: 3, Lead: true}, true, false)
	take("with a part of the next snapshot", 2)
	note(snapshot.Packet{Tick: 9, Lead: true}, true, false)
	take("at the limit, however many were lost between", 0)
	note(snapshot.Packet{Tick: 10, Lead: true}, true, true)
	take("beyond the limit", 10)
	note(snapshot.Packet{Tick: 9, Whole: true}, true, true)
	take("when an older one becomes whole", 0)
	note(snapshot.Packet{Tick: 11, Lead: true, OverBudget: true}, true, true)
	take("over budget", 11)
	note(snapshot.Packet{Tick: 12}, false, false)
	take("while the level arrives", 12)
	note(snapshot.Packet{Tick: 13, Lead: true}, true, false)
	take("after that", 0)
	if got := w.take(14, true); got != 14 {
		t.Errorf("the view is given tick %d, want the shadow's 14", got)
	}
}

func TestTheWaitForAWholeSnapshotIsLimited(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		reach, gap time.Duration
		want       int
	}{
		{900 * ms, 50 * ms, 4}, {900 * ms, 51 * ms, 3}, {300 * ms, 50 * ms, 3}, {299 * ms, 50 * ms, 2},
		{250 * ms, 50 * ms, 2}, {249 * ms, 50 * ms, 0}, {-100 * ms, 10 * ms, 0},
	} {
		if got := waitLimit(c.reach, c.gap); got != c.want {
			t.Errorf("with a reach of %v and a gap of %v, it waits for %d snapshots, want %d", c.reach, c.gap, got, c.want)
		}
	}
}
