package measure

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/stats"
)

// quarter is a little short, so that 15 ticks at 60 Hz make one however they are rounded.
const quarter = time.Second/quarters - time.Millisecond

// Quarters knows when the latest quarters ended. Their lengths vary, since each
// ends when its owner next looks.
type Quarters struct {
	ends [quarters + 1]clock.Instant // the latest first
}

// NewQuarters begins the first.
func NewQuarters(now clock.Instant) (q Quarters) {
	for i := range q.ends {
		q.ends[i] = now
	}
	return q
}

// Ended reports whether a quarter is over, and if so begins the next. Every
// level and count must then be rolled.
func (q *Quarters) Ended(now clock.Instant) bool {
	if now.Sub(q.ends[0]) < quarter {
		return false
	}
	copy(q.ends[1:], q.ends[:])
	q.ends[0] = now
	return true
}

// Count makes a stats.Count of a total that is kept elsewhere.
type Count struct {
	totals [quarters + 1]int64 // as each quarter ended
}

// Roll ends a quarter.
func (c *Count) Roll(total int64) {
	copy(c.totals[1:], c.totals[:])
	c.totals[0] = total
}

// Read returns the count, whose total is now as given.
func (c *Count) Read(q *Quarters, total int64) stats.Count {
	rate := func(newer, older int) float64 {
		if q.ends[newer] == q.ends[older] {
			return 0
		}
		return float64(c.totals[newer]-c.totals[older]) / q.ends[newer].Sub(q.ends[older]).Seconds()
	}
	count := stats.Count{Now: rate(0, 1), Mean: rate(0, quarters), Total: total}
	for i := range quarters {
		count.Max = max(count.Max, rate(i, i+1))
	}
	return count
}

// The kinds of traffic.
const (
	LateInputs = iota
	BaseResets
	Snapshots
	HeldSnapshots
	UpBytes
	DownBytes
	UpPackets
	DownPackets
	trafficKinds
)

// Totals is the traffic so far, by kind.
type Totals [trafficKinds]int64

// Add adds other to t.
func (t *Totals) Add(other Totals) {
	for i := range t {
		t[i] += other[i]
	}
}

// Traffic keeps a stats.Traffic.
type Traffic [trafficKinds]Count

// Roll ends a quarter.
func (t *Traffic) Roll(totals Totals) {
	for i := range t {
		t[i].Roll(totals[i])
	}
}

// Read returns the traffic, whose totals are now as given.
func (t *Traffic) Read(q *Quarters, totals Totals) (s stats.Traffic) {
	for i, count := range trafficCounts(&s) {
		*count = t[i].Read(q, totals[i])
	}
	return s
}
