package servercore

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/stats"
)

// phases adds up the time that a room's ticks have taken.
type phases struct {
	stopwatch                               func() clock.Instant // or nil
	last                                    clock.Instant
	step, sight, events, history, snapshots time.Duration
}

func (p *phases) start() {
	if p.stopwatch != nil {
		p.last = p.stopwatch()
	}
}

// lap gives the time since the last lap to a phase.
func (p *phases) lap(phase *time.Duration) {
	if p.stopwatch != nil {
		now := p.stopwatch()
		*phase, p.last = *phase+now.Sub(p.last), now
	}
}

func (p *phases) report() *stats.Phases {
	if p.stopwatch == nil {
		return nil
	}
	ms := clock.Milliseconds
	return &stats.Phases{StepMs: ms(p.step), SightMs: ms(p.sight), EventsMs: ms(p.events), HistoryMs: ms(p.history), SnapshotsMs: ms(p.snapshots)}
}
