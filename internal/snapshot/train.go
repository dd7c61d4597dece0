package snapshot

import (
	"math"
	"math/bits"

	"github.com/tickahead/tickahead/internal/entropy"
	"github.com/tickahead/tickahead/internal/wire"
)

// example is a sample, made ready for training.
type example struct {
	situation
	reach reach
	row   []int32
}

// train picks each lane's predictors, counts the samples under them, and
// returns the model. It runs off the tick.
func (l *Learner) train(counts *entropy.Counts) *Model {
	f := l.format
	draft := &Model{lanes: make([]laneModel, f.lanes)}
	counter := entropy.NewCounter(counts)
	// A model lasts for trainingGrowth-1 times the traffic that it has seen.
	worth := make([]int64, f.groups)
	for group := range worth {
		worth[group] = trainingGrowth - 1
	}
	for t := range f.tables {
		table, r := &f.tables[t], &l.tables[t]
		examples := make([]example, len(r.samples))
		for i := range examples {
			e := &examples[i]
			e.situation, e.row = r.restore(i, len(table.Lanes))
			e.reach = newReach(&e.situation)
		}
		for i := range table.public {
			draft.lanes[table.firstLane+i] = table.chooseLead(i, table.chooseLaneModel(i, examples), examples)
		}
		for i := range examples {
			table.codeLanes(&counter, draft, &examples[i].situation, examples[i].row, 0, table.public)
		}
		for i := range 2 * table.public {
			worth[table.groups+laneGroups+i] *= int64(max(1, r.seen/max(1, len(examples))))
		}
		// From here on a new row is likelier to be kept than an old one was.
		r.seen = max(len(examples), r.seen/2)
	}

	w := wire.NewWriter(nil)
	f.writeLanes(&w, draft.lanes)
	// The other half is room for the group that crosses the limit, and a bit for each after it.
	counts.WriteModel(&w, func(group int) int64 { return worth[group] }, MaxModelBytes/2)
	m, err := f.readModel(w.Bytes())
	if err != nil || len(w.Bytes()) > MaxModelBytes {
		return l.model // only a schema of over 100,000 lanes is too large to describe
	}
	return m
}

// observation is a value that differed from what was known of it.
type observation struct {
	known past
	reach reach
	value int32
	push  int64
}

func (t *tableFormat) chooseLaneModel(index int, examples []example) (best laneModel) {
	lane, twin := &t.coded[index], t.likeliestTwin(index, examples)
	var updates []observation
	for i := range examples {
		if e := &examples[i]; e.count > 0 && e.rows[0][lane.at] != e.row[lane.at] {
			updates = append(updates, observation{e.past(lane.at), e.reach, e.row[lane.at], 0})
		}
	}
	var spawns [births][]observation
	spawnCount := 0
	for i := range examples {
		e := &examples[i]
		if e.count > 0 {
			continue
		}
		spawnCount++
		for b := range births {
			if known := t.atBirth(index, laneModel{birth: b, twin: twin}, &e.situation, e.row); known[0] != e.row[lane.at] {
				spawns[b] = append(spawns[b], observation{known: known, value: e.row[lane.at]})
			}
		}
	}
	least := int64(math.MaxInt64)
	for _, g := range likelyGrids(lane, updates, spawns[fromZero]) {
		m := laneModel{grid: g}
		updateCost, spawnCost := int64(math.MaxInt64), int64(math.MaxInt64)
		for candidate := range motions {
			if cost := costOf(lane, g, candidate, updates, 0); cost < updateCost {
				m.motion, updateCost = candidate, cost
			}
		}
		for candidate := range births {
			if cost := costOf(lane, g, hold, spawns[candidate], spawnCount-len(spawns[candidate])); cost < spawnCost {
				m.birth, spawnCost = candidate, cost
			}
		}
		if updateCost+spawnCost < least {
			best, least = m, updateCost+spawnCost
		}
	}
	if best.birth == likeTwin {
		best.twin = twin
	}
	return best
}

// likelyGrids returns noGrid, and each grid that is the coarsest for a
// twentieth of the values or is the finest that any needs.
func likelyGrids(lane *codedLane, observed ...[]observation) []grid {
	grids := []grid{noGrid}
	if !lane.Float {
		return grids
	}
	var coarsest [maxGrid + 2]int
	total := 0
	for _, observations := range observed {
		for _, o := range observations {
			g := noGrid + 1
			for g <= maxGrid && !g.holds(o.value) {
				g++
			}
			coarsest[g]++
			total++
		}
	}
	finer := total
	for g := noGrid + 1; g <= maxGrid; g++ {
		if finer -= coarsest[g]; coarsest[g] > 0 && (coarsest[g] >= total/20 || finer == 0) {
			grids = append(grids, g)
		}
	}
	return grids
}

// costOf estimates what the observations would take, beside that many exact
// guesses: the entropy of the residuals' lengths, plus their raw bits.
func costOf(lane *codedLane, g grid, m motion, observations []observation, exact int) (cost int64) {
	const lengths = 33
	var histogram [2*lengths + 1]int // on the grid, off it, and exact
	histogram[2*lengths] = exact
	for _, o := range observations {
		used, class := g, 0
		if g != noGrid && !g.holds(o.value) {
			used, class = noGrid, lengths
		}
		guess := lane.moved(o.known.counts(lane, used).predict(lane, m, o.reach), used, o.push)
		residual := lane.shortWay(lane.counts(o.value, used) - guess)
		length := bits.Len32(uint32(max(residual, -residual)))
		histogram[class+length]++
		cost += int64(length) * entropy.Bit
	}
	for _, count := range histogram {
		if count > 0 {
			cost += int64(count) * (entropy.Log2(uint64(len(observations)+exact)) - entropy.Log2(uint64(count)))
		}
	}
	return cost
}
