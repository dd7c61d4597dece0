package clientcore

import (
	"testing"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/sim/view"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

func TestALevelIsShownWholeOnceTheViewReachesItsCompleteSnapshot(t *testing.T) {
	var l shownLevel
	l.note(position{10, 0}, false)
	if l.isShownWhole(view.At(20), 0) {
		t.Error("it is whole before the server says so")
	}
	l.note(position{12, 0}, true)
	l.note(position{13, 0}, true)
	if l.isShownWhole(view.At(11), 0) || !l.isShownWhole(view.At(12), 0) {
		t.Errorf("it is whole from tick %d, want 12", l.completeSince)
	}
	if l.isShownWhole(view.At(13), 15) {
		t.Error("it is whole while the prediction is in the next level")
	}
	l.note(position{16, 15}, true)
	if l.isShownWhole(view.At(15), 15) || !l.isShownWhole(view.At(16), 15) {
		t.Errorf("the next level is whole from tick %d, want 16", l.completeSince)
	}
}

func TestTheViewsTimes(t *testing.T) {
	game := newFixture(nil).game
	d := newDisplay(game, step.Match{TickLength: game.TickLength}, 1, state.NewRing(game.Schema))
	times := func(predicted, interpolated ident.Tick) view.Times {
		return view.Times{Predicted: view.At(predicted), Interpolated: view.At(interpolated)}
	}
	check := func(when string, want view.Times) {
		t.Helper()
		const confirmed = 14
		if got := d.shownAt(confirmed); got != want {
			t.Errorf("%s: it shows %v, want %v", when, got, want)
		}
	}
	d.moveOn(&handover{due: times(25, 10)}, 20)
	check("with the clock ahead of the prediction", times(20, 10))
	d.moveOn(&handover{due: times(18, 11)}, 20)
	check("after the clock has gone back", times(20, 11))
	d.level.note(position{13, 12}, true)
	d.moveOn(&handover{due: times(20, 11)}, 20)
	check("after a cut", times(20, 13))
	d.turnOff(Display{NoInterpolation: true})
	d.tracked = 13
	check("with no interpolation, and a packet missing", times(20, 13))
	d.tracked = 14
	check("with no interpolation", times(20, 14))
	d.turnOff(Display{NoPrediction: true})
	check("with no prediction", times(13, 13))
}
