package entropy

import "github.com/tickahead/tickahead/internal/base/wire"

// Counts is how often each binary decision went each way, which is what a model is learned from. An
// encoder adds to it after [Coder.SetTally]. Take makes a copy, which another goroutine may then
// pass to WriteModel, and both ends read the result with [ReadModel].
type Counts struct {
	contexts []*nodeCounts // nil until used
}

// nodeCounts holds, for each node, the times false and the times true.
type nodeCounts [nodeCount][2]uint32

// changeCost is about what one changed level takes in a model.
const changeCost = 10 * Bit

var levelCosts = makeLevelCosts()

func makeLevelCosts() (costs [levelCount][2]int64) {
	for level, chance := range chances {
		costs[level] = [2]int64{16*Bit - Log2(1<<16-uint64(chance)), 16*Bit - Log2(uint64(chance))}
	}
	return costs
}

// NewCounts returns empty counts for that many groups.
func NewCounts(groups int) *Counts { return &Counts{make([]*nodeCounts, groups*Variants)} }

func (c *Counts) context(context int) *nodeCounts {
	if c.contexts[context] == nil {
		c.contexts[context] = new(nodeCounts)
	}
	return c.contexts[context]
}

func (n *nodeCounts) add(node int, v bool) {
	if v {
		n[node][1]++
	} else {
		n[node][0]++
	}
}

// Take returns a copy of the counts, and halves the originals so that old
// traffic fades.
func (c *Counts) Take() *Counts {
	taken := NewCounts(len(c.contexts) / Variants)
	for context, nodes := range c.contexts {
		if nodes == nil {
			continue
		}
		taken.contexts[context] = new(*nodes)
		for node := range nodes {
			nodes[node][0] /= 2
			nodes[node][1] /= 2
		}
	}
	return taken
}

// Forget drops a group's counts, so that it keeps the blank probabilities.
func (c *Counts) Forget(group int) { clear(c.contexts[group*Variants:][:Variants]) }

// WriteModel writes the model that suits the counts, for [ReadModel]. Sending a probability costs
// bits too, so one is changed only where it would save more than that, supposing that each counted
// decision recurs worth times. Once w holds limit bytes, the remaining groups keep the blank
// probabilities.
func (c *Counts) WriteModel(w *wire.Writer, worth int64, limit int) {
	blocks := 1
	for group := range len(c.contexts) / Variants {
		variants := c.contexts[group*Variants:][:Variants]
		var sum nodeCounts
		for _, nodes := range variants {
			for node := 0; nodes != nil && node < nodeCount; node++ {
				sum[node][0] += nodes[node][0]
				sum[node][1] += nodes[node][1]
			}
		}
		shared := sum.fit(blankLevels, worth)
		var own [Variants]levels
		differing := 0
		for variant, nodes := range variants {
			own[variant] = shared
			if nodes != nil {
				own[variant] = nodes.fit(shared, worth)
			}
			if own[variant] != shared {
				differing++
			}
		}
		room := len(w.Bytes()) < limit && blocks+1+Variants <= maxBlocks
		if !w.Bool(room && (shared != blankLevels || differing > 0)) {
			continue
		}
		blocks += 1 + differing
		writeChanges(w, &blankLevels, &shared)
		w.Uint(uint64(differing), 0)
		next := 0
		for variant := range own {
			if own[variant] != shared {
				w.Uint(uint64(variant-next), 1)
				writeChanges(w, &shared, &own[variant])
				next = variant + 1
			}
		}
	}
}

// fit returns l, with each level changed to its best if that saves more than changeCost.
func (n *nodeCounts) fit(l levels, worth int64) levels {
	for node, seen := range n {
		if seen == [2]uint32{} {
			continue
		}
		// Half a count on each side keeps a few samples from claiming certainty.
		cost := func(level uint8) int64 {
			return ((2*int64(seen[0])+1)*levelCosts[level][0] + (2*int64(seen[1])+1)*levelCosts[level][1]) / 2
		}
		best := l[node]
		for best > 0 && cost(best-1) < cost(best) {
			best--
		}
		for best < levelCount-1 && cost(best+1) < cost(best) {
			best++
		}
		// About a bit of any saving comes from fitting noise, and will not recur.
		if cost(l[node])-cost(best)-Bit > changeCost/worth {
			l[node] = best
		}
	}
	return l
}
