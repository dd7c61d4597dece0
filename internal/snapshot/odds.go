package snapshot

import (
	"slices"
	"sync"

	"github.com/tickahead/tickahead/internal/entropy"
	"github.com/tickahead/tickahead/internal/wire"
)

// laneOdds is the odds of all that is coded for a lane.
type laneOdds struct {
	byContext [outcomeContexts]uint8 // in outcomes
	outcomes  []entropy.Odds
	// sizes is by expected size, from leastSize on.
	leastSize int32
	sizes     []entropy.Odds
	strays    entropy.Odds
	details   [maxSize]entropy.Odds // by size, less one
}

const maxSize = 32

func (o *laneOdds) sizesAround(expected int32) entropy.Odds {
	return o.sizes[max(0, min(int(expected-o.leastSize), len(o.sizes)-1))]
}

// The odds before anything is learned, which non-public lanes keep.
var (
	blankOutcomes = makeBlankOutcomes()
	quietOutcomes = entropy.NewOdds([]uint64{same: 2000, exact: 1, zeroed: 3, reverted: 2, twinned: 1, missed: 12, strayed: 1})
	// blankSpread is the odds of a size's distance from what was expected, plus maxSize.
	blankSpread = makeBlankSpread()
	evenDetails = [detailBits + 1]entropy.Odds{evenOdds(2), evenOdds(4), evenOdds(8)}
	// blankOdds is by the lane's bits, less one, and by whether it is quiet.
	blankOdds = sync.OnceValue(makeBlankOdds)
)

func evenOdds(symbols int) entropy.Odds { return entropy.NewOdds(slices.Repeat([]uint64{1}, symbols)) }

func makeBlankOutcomes() (byHabit [habits]entropy.Odds) {
	for habit := range byHabit {
		weights := []uint64{same: 0, exact: 1, coasted: 1, zeroed: 4, reverted: 1, twinned: 1, missed: 40, strayed: 2}
		switch {
		case habit == creepingHabit, habit&^zeroHabit == movedHabit+movedBeforeHabit:
			weights[same], weights[exact], weights[reverted] = 6, 20, 2
		case habit&^zeroHabit == loneHabit:
			weights[same] = 80
		case habit&^zeroHabit != 0:
			weights[same], weights[exact], weights[reverted] = 60, 4, 10
		default:
			weights[same] = 600
		}
		byHabit[habit] = entropy.NewOdds(weights)
	}
	return byHabit
}

func makeBlankSpread() entropy.Odds {
	weights := make([]uint64, 2*maxSize)
	for i := range weights {
		distance := uint64(max(i-maxSize, maxSize-i))
		weights[i] = 1 << 20 / (6 + distance*distance)
	}
	return entropy.NewOdds(weights)
}

// spreadAround returns the odds of the sizes from 1 to width.
func spreadAround(spread entropy.Odds, expected, width int) entropy.Odds {
	var weights [maxSize]uint64
	for i := range width {
		weights[i] = spread.Weight(spreadSymbol(i+1, expected))
	}
	return entropy.NewOdds(weights[:width])
}

func spreadSymbol(size, expected int) int { return size - expected + maxSize }

func makeBlankOdds() *[maxSize][2]laneOdds {
	all := new([maxSize][2]laneOdds)
	for i := range all {
		busy, quiet, width := &all[i][0], &all[i][1], i+1
		busy.leastSize, busy.strays = 1, spreadAround(blankSpread, max(1, width*3/4), width)
		for expected := 1; expected <= width; expected++ {
			busy.sizes = append(busy.sizes, spreadAround(blankSpread, expected, width))
		}
		for i := range busy.details {
			busy.details[i] = evenDetails[min(i, detailBits)]
		}
		*quiet = *busy
		busy.outcomes, quiet.outcomes = blankOutcomes[:], []entropy.Odds{quietOutcomes}
		for context := range busy.byContext {
			busy.byContext[context] = uint8(context / guideStates)
		}
	}
	return all
}

// laneCounts is how often each symbol of a lane's odds was seen.
type laneCounts struct {
	outcomes [outcomeContexts][outcomes]uint32
	sizes    [maxSize][maxSize]uint32 // by expected size, and then size; each less one
	strays   [maxSize]uint32
	details  [maxSize][2 << detailBits]uint32
}

// reviser writes the revisions of odds that pay, or reads them, so that one
// function describes a lane's odds in both directions.
type reviser struct {
	r *wire.Reader // nil when writing

	w     *wire.Writer
	worth int64
}

// list revises any of count odds. It calls set for each that is revised. On the wire each
// follows a set bit and its gap from the last, and a clear bit ends the list.
func (v reviser) list(count int, prior func(int) entropy.Odds, seen func(int) []uint32, set func(int, entropy.Odds)) {
	if v.r != nil {
		for i := 0; v.r.Bool(); i++ {
			if count > 1 {
				i += int(v.r.Uint(0, uint64(count)))
			}
			if i >= count {
				v.r.Fail()
				return
			}
			set(i, entropy.ReadOdds(v.r, prior(i)))
		}
		return
	}
	next := 0
	for i := range count {
		if revision, pays := entropy.Revise(prior(i), seen(i), v.worth); pays {
			if v.w.Bool(true); count > 1 {
				v.w.Uint(uint64(i-next), 0)
			}
			revision.Write(v.w)
			set(i, revision.Odds)
			next = i + 1
		}
	}
	v.w.Bool(false)
}

func (v reviser) one(odds entropy.Odds, seen []uint32) entropy.Odds {
	v.list(1, func(int) entropy.Odds { return odds }, func(int) []uint32 { return seen }, func(_ int, revised entropy.Odds) { odds = revised })
	return odds
}

// laneOdds revises a lane's blank odds. When reading, counts is all zeros.
func (v reviser) laneOdds(blank *laneOdds, counts *laneCounts) *laneOdds {
	o := *blank
	v.outcomes(&o, counts)
	v.sizes(&o, counts)
	o.strays = v.one(o.strays, counts.strays[:o.strays.Symbols()])
	v.list(o.strays.Symbols(),
		func(i int) entropy.Odds { return o.details[i] },
		func(i int) []uint32 { return counts.details[i][:o.details[i].Symbols()] },
		func(i int, odds entropy.Odds) { o.details[i] = odds })
	return &o
}

// outcomes revises the odds for ever smaller sets of contexts: each habit, each
// state of the first guide within that, and each state of the second.
func (v reviser) outcomes(o *laneOdds, counts *laneCounts) {
	o.outcomes = slices.Clone(o.outcomes)
	var sum [outcomes]uint32
	for _, width := range [...]int{guideStates, int(markStates), 1} {
		v.list(outcomeContexts/width,
			func(i int) entropy.Odds { return o.outcomes[o.byContext[i*width]] },
			func(i int) []uint32 {
				clear(sum[:])
				for context := i * width; context < (i+1)*width; context++ {
					for symbol, count := range &counts.outcomes[context] {
						sum[symbol] += count
					}
				}
				return sum[:]
			},
			func(i int, odds entropy.Odds) {
				for context := i * width; context < (i+1)*width; context++ {
					o.byContext[context] = uint8(len(o.outcomes))
				}
				o.outcomes = append(o.outcomes, odds)
			})
	}
}

// sizes revises the spread about the expected size, and then the odds for each
// expected size. If the spread has been seen, the range of those comes first.
func (v reviser) sizes(o *laneOdds, counts *laneCounts) {
	width := o.strays.Symbols()
	least, most := width, 0
	var distances [2 * maxSize]uint32
	for expected := 1; expected <= width && v.r == nil; expected++ {
		for i, count := range counts.sizes[expected-1][:width] {
			if distances[spreadSymbol(i+1, expected)] += count; count > 0 {
				least, most = min(least, expected), expected
			}
		}
	}
	if v.r != nil && v.r.Bool() {
		least = 1 + int(v.r.Uint(2, uint64(width-1)))
		most = least + int(v.r.Uint(2, uint64(width-least)))
	} else if v.r == nil && v.w.Bool(most > 0) {
		v.w.Uint(uint64(least-1), 2)
		v.w.Uint(uint64(most-least), 2)
	}
	if most == 0 {
		return
	}
	spread := v.one(blankSpread, distances[:])
	o.leastSize, o.sizes = int32(least), make([]entropy.Odds, most-least+1)
	for i := range o.sizes {
		o.sizes[i] = spreadAround(spread, least+i, width)
	}
	v.list(len(o.sizes),
		func(i int) entropy.Odds { return o.sizes[i] },
		func(i int) []uint32 { return counts.sizes[least+i-1][:width] },
		func(i int, odds entropy.Odds) { o.sizes[i] = odds })
}
