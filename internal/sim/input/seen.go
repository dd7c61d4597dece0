package input

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
)

// Seen is what a player was looking at: the time of the predicted entities and that of the
// interpolated ones, in 65,536ths of a tick, and then the view.Pair of snapshots for the latter.
// The bit above the pair says that the player was following another; see view.TimesOf.
type Seen [3]int64

const (
	seenPredicted = iota
	seenInterpolated
	seenPair
)

// An input ends with two lanes that say how far each of the times is before its
// tick, in 16ths of a tick, and one for the pair. These hardly change, so they are seldom sent.
const (
	tickShift = 16
	lagShift  = tickShift - 4
	lagBits   = 14 // a second at 1,000 Hz
	// lagSlack is how far the lag may drift before it is sent again. An input with
	// a press or a new aim always has the exact one.
	lagSlack  = 12
	pairBits  = 31
	pairOrder = 3
)

var lagLanes = [len(Seen{})]schema.Lane{{Bits: lagBits, Hold: true}, {Bits: lagBits, Hold: true}, {Bits: pairBits, Hold: true}}

// Split returns the game's own lanes of a row, and what was seen for tick.
func (f *Format) Split(row []int32, tick ident.Tick) (game []int32, seen Seen) {
	lags := row[f.gameLanes:]
	for i := range seenPair {
		seen[i] = int64(tick)<<tickShift - int64(lags[i])<<lagShift
	}
	seen[seenPair] = int64(lags[seenPair])
	return row[:f.gameLanes], seen
}

// lag returns how far one of the times is before tick. It rounds to the nearest, except
// across a whole tick, on whose other side the fields that do not blend would differ.
func (s *Seen) lag(which int, tick ident.Tick) int32 {
	const half = 1 << (lagShift - 1)
	rounded := (s[which] + half) >> lagShift << lagShift
	if rounded%(1<<tickShift) == 0 {
		switch {
		case which == seenPredicted && rounded < s[which]:
			rounded += 1 << lagShift
		case which == seenInterpolated && rounded > s[which]:
			rounded -= 1 << lagShift
		}
	}
	return int32(min(max((int64(tick)<<tickShift-rounded)>>lagShift, 0), 1<<lagBits-1))
}

// setExact ends the input of tick with what was seen.
func (f *Format) setExact(row []int32, seen Seen, tick ident.Tick) {
	lags := row[f.gameLanes:]
	for i := range seenPair {
		lags[i] = seen.lag(i, tick)
	}
	lags[seenPair] = int32(seen[seenPair])
}

// copyAim gives row the held lanes and the times seen of an input that many ticks before it.
func (f *Format) copyAim(row, earlier []int32, ticks ident.Tick) {
	for i, lane := range f.lanes[:f.gameLanes] {
		if lane.Hold {
			row[i] = earlier[i]
		}
	}
	_, seen := f.Split(earlier, 0)
	f.setExact(row, seen, ticks)
}

// CanAim reports whether an input with those lanes ever names the very snapshots that its player saw.
func CanAim(lanes []schema.Lane) bool { return slices.ContainsFunc(lanes, aims) }

// aims reports whether a change of a lane may be a shot or a new aim.
func aims(lane schema.Lane) bool { return lane.Momentary() || lane.Hold || lane.Bits > maxWholeBits }

// mayAim reports whether an input has a press or a new aim.
func (f *Format) mayAim(row, previous []int32) bool {
	for i, lane := range f.lanes[:f.gameLanes] {
		if row[i] != f.expected(previous, i) && aims(lane) {
			return true
		}
	}
	return false
}

// rhythm finds the pair that holds while no snapshot is lost or late. An input that aims at
// nothing has that one, or each loss would change it, and cost bytes and perhaps a rewind.
type rhythm struct {
	usual, latest int64
	latestSince   ident.Tick
}

// setSeen fills in the end of the newest row. due is the last tick of the frame, whose lag
// stays steady however many ticks the frame runs.
func (l *Log) setSeen(row, previous []int32, due ident.Tick) {
	f := l.format
	r := &l.rhythm
	if pair := l.aimedAt[seenPair]; pair != r.latest {
		r.latest = pair
		r.latestSince = l.newest
	} else if l.newest-r.latestSince >= f.usualAfter {
		r.usual = pair
	}
	if f.mayAim(row, previous) {
		f.setExact(row, l.aimedAt, l.newest)
		return
	}
	for i := range seenPair {
		at := f.gameLanes + i
		row[at] = previous[at]
		if lag := l.aimedAt.lag(i, due); lag < previous[at]-lagSlack || lag > previous[at]+lagSlack {
			row[at] = lag
		}
	}
	row[f.gameLanes+seenPair] = int32(r.usual)
}
