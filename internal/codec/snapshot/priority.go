package snapshot

import (
	"cmp"
	"math"
	"slices"

	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// When a snapshot has no room for every entity that has changed, a priority
// accumulator picks which go. In each such snapshot, every waiting entity adds a
// weight to its priority: more if it is near the player, or its table's priority is
// high. Those with the most are sent, and start again from zero. So important
// entities go often, and none waits for ever. The player's own entities and the
// world's small fields are urgent, and go first without taking turns.

const (
	// costScale keeps fractions of a bit in the running costs.
	costScale = 16
	byteCost  = 8 * costScale
	// maxUrgentBytes is one and a half full packets. Own entities beyond that take turns with the rest.
	maxUrgentBytes = 1800
	// usualWideLanes is how many lanes of a wide row are taken to be coded, until some have been.
	usualWideLanes = 32
	// commitCost is about what a commit takes, with its entity's ID.
	commitCost = 8 * byteCost
	// minShareCost is the least that a snapshot keeps for the entities that take turns.
	minShareCost = 16 * byteCost
	// nearestWeight is how much more often the nearest entities are sent than the furthest.
	nearestWeight = 8
	// maxEyes is how many of a player's eyes count towards nearness.
	maxEyes = 8
)

// turn is an entity's place in the queue of a snapshot that cannot have them all.
type turn struct {
	*tracked
	distance float64 // squared, and 0 for one that has no place
}

// queueUp lists the entities that the snapshot should cover: first the player's own
// and the world's small fields, and then the rest that the client may have wrong.
func (e *Encoder) queueUp() {
	urgent := e.urgentBuf[:0]
	rest := e.turnsBuf[:0]
	e.urgentCost, e.restCost = 0, 0
	for t := range e.tracker.tables {
		list := &e.tracker.tables[t]
		isGlobal := e.history.tables[t].Kind == schema.Globals
		for _, at := range list.active {
			switch entity := list.entries[at].tracked; {
			case !e.tracker.wants(entity), entity.stage == sendingFragments:
			case (isGlobal || entity.own) && e.urgentCost < e.urgentLimit:
				urgent = append(urgent, entity)
				e.urgentCost += e.cost(entity)
			default:
				rest = append(rest, entity)
				e.restCost += e.cost(entity)
			}
		}
	}
	e.urgent = len(urgent)
	e.urgentBuf = urgent
	e.turnsBuf = slices.Insert(rest, 0, urgent...)
	e.turns = e.turnsBuf
}

// SetRate says how many bytes a second there are for snapshots, so that the
// urgent entities alone never take a quarter of a second.
//
// A row is in every snapshot until it is acknowledged, and a fragment is sent once. So the
// news of a wide row goes in fragments if it would take over a sixteenth of a second.
func (e *Encoder) SetRate(bytes float64) {
	e.urgentLimit = int64(min(bytes/4, maxUrgentBytes)) * byteCost
	e.wideLimit = int(bytes / 16)
}

// cost guesses what covering an entity takes.
func (e *Encoder) cost(entity *tracked) int64 {
	switch {
	case !entity.dirty:
		return 1
	case entity.now == noSlot:
		return byteCost
	case entity.stage == committing:
		return commitCost
	case entity.member():
		return int64(e.costs[entity.id.Table()][0])
	}
	return int64(e.costs[entity.id.Table()][1])
}

// Least returns about how many bytes the smallest useful snapshot takes: the
// player's own entities, and a share each for the rest and for fragments, so that none starves.
func (e *Encoder) Least() int {
	rows := int((e.urgentCost + min(e.restCost, max(minShareCost, e.urgentCost/4))) / byteCost)
	return rows + min(e.transfers.wanted(), minFragmentBytes)
}

// LeastWhole returns about how many bytes the snapshot takes with every entity, and the least share for fragments.
func (e *Encoder) LeastWhole() int { return e.rowBytes() + min(e.transfers.wanted(), minFragmentBytes) }

func (e *Encoder) rowBytes() int { return int((e.urgentCost + e.restCost) / byteCost) }

// Fits reports whether Limit would leave every entity in a snapshot of that many bytes.
func (e *Encoder) Fits(bytes int) bool {
	budget, _ := e.share(bytes)
	return e.restCost <= max(0, budget)
}

// KeepWhole gives fragments only what the entities leave of that many bytes. Call it in place of Limit.
func (e *Encoder) KeepWhole(bytes int) {
	e.transfers.budget = max(minFragmentBytes, bytes-e.rowBytes())
}

// PutOff leaves all but the urgent entities to the next snapshot. Unlike one that
// Limit has cut down, the client takes this one to lack a packet. Call it in place of Limit.
func (e *Encoder) PutOff() {
	e.transfers.budget = 0
	e.putOff = e.urgent < len(e.turns)
	e.turns = e.turns[:e.urgent]
}

// Limit cuts the snapshot down to about that many bytes, and reports whether it
// had to. The entities that have built up most priority stay, and at least one.
// Call it once at most, between Begin and Next.
func (e *Encoder) Limit(bytes int, scope *state.Scope) bool {
	budget, fragmentsLimited := e.share(bytes)
	if e.restCost <= max(0, budget) {
		return fragmentsLimited
	}
	queue := e.accumulate(scope)
	for i := len(queue)/2 - 1; i >= 0; i-- {
		sink(queue, i)
	}
	for ; len(queue) > 0; sink(queue, 0) {
		first := queue[0].tracked
		queue[0], queue = queue[len(queue)-1], queue[:len(queue)-1]
		first.picked, budget = true, budget-e.cost(first)
		if budget <= 0 {
			break
		}
	}
	// They keep their order, since neighbours are cheaper to name.
	rest := slices.DeleteFunc(e.turns[e.urgent:], func(entity *tracked) bool { return !entity.picked })
	pick(rest, false)
	e.overBudget = e.urgent+len(rest) < len(e.turns)
	e.turns = e.turns[:e.urgent+len(rest)]
	return true
}

// share gives fragments their part of that many bytes, and returns the cost that is left for the entities that take turns.
func (e *Encoder) share(bytes int) (budget int64, fragmentsLimited bool) {
	budget = int64(bytes)*byteCost - e.urgentCost
	if !e.history.format.large {
		return budget, false
	}
	used, fragmentsLimited := e.transfers.share(int(budget/byteCost), int(e.restCost/byteCost))
	return budget - int64(used)*byteCost, fragmentsLimited
}

// accumulate is the priority accumulator's step: it adds to each waiting entity's
// priority, by its table and its nearness.
func (e *Encoder) accumulate(scope *state.Scope) []turn {
	queue := e.queue[:0]
	eyes := e.eyes(scope)
	furthest := math.SmallestNonzeroFloat64
	for _, entity := range e.turns[e.urgent:] {
		next := turn{tracked: entity}
		table := &e.history.tables[entity.id.Table()]
		if len(eyes) > 0 && len(table.axes) > 0 && entity.now != noSlot && !entity.own {
			at := schema.PointOf(table.axes, table.row(entity.now))
			next.distance = math.MaxFloat64
			for i := range eyes {
				if d := table.periods.SquaredDistance(&at, &eyes[i]); d < next.distance {
					next.distance = d
				}
			}
			if next.distance > furthest && next.distance < math.MaxFloat64 {
				furthest = next.distance
			}
		}
		queue = append(queue, next)
	}
	for _, t := range queue {
		nearness := 1 - math.Sqrt(min(t.distance/furthest, 1))
		weight := 1 + int64(float64(nearness*nearness)*nearestWeight*0.999)
		t.priority += weight * e.tablePriority(t.tracked)
	}
	e.queue = queue
	return queue
}

// tablePriority puts what [Encoder.Settled] waits for on a par with the foremost table, or above it. The
// client predicts nothing until that has come, and a level's scenery tends to have the lowest priority.
func (e *Encoder) tablePriority(entity *tracked) int64 {
	priority := cmp.Or(e.history.tables[entity.id.Table()].Priority, 1)
	if entity.owed && entity.acked[0].tick < e.tracker.owedSince {
		priority *= e.history.format.topPriority
	}
	return int64(priority)
}

// eyes returns where nearness is measured from: the scope's eyes, or else the player's oldest own entity.
func (e *Encoder) eyes(scope *state.Scope) []schema.Point {
	if len(scope.Eyes) > 0 {
		return scope.Eyes[:min(len(scope.Eyes), maxEyes)]
	}
	for _, entity := range e.turns[:e.urgent] {
		if table := &e.history.tables[entity.id.Table()]; len(table.axes) > 0 && entity.now != noSlot {
			e.ownEye[0] = schema.PointOf(table.axes, table.row(entity.now))
			return e.ownEye[:]
		}
	}
	return nil
}

// sink moves the i-th turn down a heap that has the most priority on top.
func sink(heap []turn, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].priority > heap[child].priority {
			child++
		}
		if heap[child].priority <= heap[i].priority {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

func pick(entities []*tracked, picked bool) {
	for _, entity := range entities {
		entity.picked = picked
	}
}
