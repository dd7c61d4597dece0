package snapshot

// A packet's size is known only after coding, so the encoder writes it on trial, and
// again with less in it if it is too long.

const (
	// fewTables is as many as can always say in one packet that they have not changed.
	fewTables = 16
	// rowOverhead is about what a packet with a single row takes besides the row.
	rowOverhead = 24
)

// pack writes the next packet to attempt, and returns how many of the turns it covers.
func (e *Encoder) pack(seq uint64, head *header, limit int, learner *Learner) (count int) {
	// A lead packet may have given up some room to other traffic, which the next will have again.
	if !head.lead {
		e.fullLimit = limit
	}
	e.rowLimit = max(limit, e.fullLimit) - rowOverhead
	e.idleTo = len(e.tracker.tables)
	// Without rows, a model would only make a packet longer, by expecting them.
	head.raw = len(e.turns) == 0 && !e.coversIdle() && !head.lead
	for {
		count = e.fit(limit)
		if e.shared != nil {
			e.prefetchSpawns(e.turns[:count])
		}
		size := e.try(seq, *head, count, learner)
		if e.dropOversize() {
			continue
		}
		if size <= limit {
			return count
		}
		count = e.shrink(seq, head, count, limit, learner)
		if !e.dropOversize() {
			return count
		}
	}
}

// shrink writes a packet that was too long again, and returns how many turns it then covers.
func (e *Encoder) shrink(seq uint64, head *header, count, limit int, learner *Learner) int {
	size := len(e.attempt)
	if e.coversIdle() && len(e.tracker.tables) > fewTables {
		e.fitIdle(seq, head, limit*3/4)
		size = e.try(seq, *head, count, nil)
	}
	for size > limit && count > 1 {
		count = max(1, int(int64(count)*int64(limit)/int64(size)*15/16))
		size = e.try(seq, *head, count, learner)
	}
	if size <= limit {
		return count
	}
	// Even one row is too long. A poor model can do that, so try without.
	wasRaw := head.raw
	head.raw = true
	switch rawSize := e.try(seq, *head, count, learner); {
	case rawSize <= limit, count == 0:
	case head.lead, e.coversIdle():
		count = 0
		e.try(seq, *head, count, learner)
	case e.turns[0].stage == notTransferring && e.history.tables[e.turns[0].id.Table()].large:
		e.transfers.add(e.turns[0])
		e.foundOversize = true
		head.raw = wasRaw
	}
	return count
}

// coversIdle reports whether the packet in hand speaks for the idle entities of any tables.
func (e *Encoder) coversIdle() bool { return e.idleFrom < e.idleTo }

// fitIdle leaves the idle entities of the later tables to the next packet, if all would take over limit bytes.
func (e *Encoder) fitIdle(seq uint64, head *header, limit int) {
	if e.try(seq, *head, 0, nil) <= limit {
		return
	}
	head.raw = true
	for e.try(seq, *head, 0, nil) > limit && e.idleTo > e.idleFrom+1 {
		e.idleTo = e.idleFrom + (e.idleTo-e.idleFrom)*3/4
	}
}

// dropOversize takes the entities that have just been given to transfers out of the turns,
// and reports whether there were any.
func (e *Encoder) dropOversize() bool {
	if !e.foundOversize {
		return false
	}
	e.foundOversize = false
	kept := e.turns[:0]
	for _, entity := range e.turns {
		if entity.stage != sendingFragments {
			kept = append(kept, entity)
		}
	}
	e.turns = kept
	return true
}

// addFragments writes the packet again with fragments in the room that is left, if any are due.
func (e *Encoder) addFragments(seq uint64, head header, count, limit int) {
	const rounding = 2
	size := len(e.attempt)
	if head.lead {
		limit = min(limit, max(maxFilledLead, size+rounding+fragmentHeaderBytes+minFragmentBytes))
	}
	if e.transfers.plan(limit - size - rounding) {
		e.try(seq, head, count, nil)
	} else if !head.lead && count == 0 && !e.coversIdle() {
		e.transfers.budget = 0 // no packet has room for one
	}
}

// try writes a packet with the next count entities, and returns its size.
func (e *Encoder) try(seq uint64, head header, count int, learner *Learner) int {
	head.overBudget = e.overBudget
	head.last = !e.overBudget && !e.putOff && count == len(e.turns) && e.idleTo == len(e.tracker.tables)
	pick(e.turns[:count], true)
	e.attempt = e.write(e.attempt[:0], seq, head, learner)
	pick(e.turns[:count], false)
	return len(e.attempt)
}

// fit guesses how many of the waiting entities fit in limit bytes.
func (e *Encoder) fit(limit int) int {
	budget := int64(limit) * byteCost * 31 / 32
	records := 0
	if e.urgentCost+e.restCost <= budget && len(e.turns) <= maxRecords {
		return len(e.turns)
	}
	for i, entity := range e.turns {
		if entity.dirty {
			records++
		}
		budget -= e.cost(entity)
		if i > 0 && (budget < 0 || records > maxRecords) {
			return i
		}
	}
	return len(e.turns)
}
