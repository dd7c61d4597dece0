package snapshot

import (
	"slices"

	"github.com/tickahead/tickahead/internal/entropy"
)

const (
	// Leads are tried on about trialSize of a lane's changes, if it has minChanges.
	trialSize, minChanges = 128, 32
	// leadCost is about what a lead takes in a model, and what chance alone can gain.
	leadCost = 48 * entropy.Bit
)

// chooseLead gives the i-th lane's model the lead that saves most, if any does.
func (t *tableFormat) chooseLead(i int, plain laneModel, examples []example) laneModel {
	lane := &t.coded[i]
	var changes, trial []*example
	for at := range examples {
		if e := &examples[at]; e.count > 0 && e.rows[0][lane.at] != e.row[lane.at] {
			changes = append(changes, e)
		}
	}
	if len(changes) < minChanges {
		return plain
	}
	for at := 0; at < len(changes); at += 1 + len(changes)/trialSize {
		trial = append(trial, changes[at])
	}
	var observations []observation
	cost := func(m laneModel, over []*example) int64 {
		observations = observations[:0]
		for _, e := range over {
			observations = append(observations, observation{e.past(lane.at), e.reach, e.row[lane.at], t.push(m.lead, i, &e.situation, e.reach, e.row)})
		}
		return costOf(lane, m.grid, m.motion, observations, 0)
	}
	best, least := plain, cost(plain, trial)
	for back := 1; back <= min(i, maxBack); back++ {
		for _, pair := range [...][2]motion{{hold, hold}, {hold, linear}, {linear, hold}, {linear, linear}} {
			m := plain
			m.motion, m.lead = pair[0], lead{back: uint8(back), motion: pair[1]}
			if m.lead.weight = t.medianWeight(i, m, trial); m.lead.weight == 0 {
				continue
			}
			if c := cost(m, trial); c < least {
				best, least = m, c
			}
		}
	}
	if best == plain || cost(best, changes)+leadCost > cost(plain, changes) {
		return plain
	}
	return best
}

// medianWeight returns the usual ratio of the i-th lane's miss to its leader's.
// Unlike a least-squares fit, it is not swayed by teleports.
func (t *tableFormat) medianWeight(i int, m laneModel, trial []*example) int32 {
	ratios := make([]int64, 0, trialSize)
	for _, e := range trial {
		if miss := e.miss(&t.coded[i-int(m.lead.back)], m.lead.motion, e.reach, e.row); miss != 0 {
			ratios = append(ratios, e.miss(&t.coded[i], m.motion, e.reach, e.row)<<weightShift/miss)
		}
	}
	if len(ratios) <= len(trial)/4 {
		return 0
	}
	slices.Sort(ratios)
	return int32(min(max(ratios[len(ratios)/2], -maxWeight), maxWeight))
}

// likeliestTwin returns how far back the lane is that most often equals the
// i-th in an entity with no base, other than by being zero. It is 0 for none.
func (t *tableFormat) likeliestTwin(i int, examples []example) (twin uint8) {
	var matches [maxBack + 1]int
	for at := range examples {
		e := &examples[at]
		v := e.row[t.coded[i].at]
		for back := 1; e.count == 0 && v != 0 && back <= min(i, maxBack); back++ {
			if e.row[t.coded[i-back].at] == v {
				matches[back]++
			}
		}
	}
	return uint8(slices.Index(matches[:], slices.Max(matches[:])))
}
