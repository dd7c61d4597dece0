package servercore

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
)

const (
	// longestShortfall is enough for a trial of the link, or for the rate to grow with the world.
	longestShortfall = 5 * time.Second
	// A shortfall is over once snapshots have fitted for calmTime.
	calmTime = time.Second
)

// shortfall keeps snapshots whole while the byte rate is briefly too low for them.
//
// When entities take turns, the view draws each from other ticks than lag compensation does. So at
// first fragments give way, and a snapshot that still does not fit is put off: it has only the urgent
// entities, the view passes over it, and what it saves pays for a whole one next. Entities take
// turns if that is not enough, or if the shortfall lasts, since the nearest are then better served.
type shortfall struct {
	// began and latest are the times of its first and its latest snapshot that did not fit.
	began, latest clock.Instant
	// wasWhole says that the last snapshot had every entity.
	wasWhole bool
}

// limit fits a snapshot to its budget, and reports whether it left anything out. most is the largest that any budget can be.
func (s *snapshotStream) limit(r *round, budget, most int) (partial bool) {
	leastWhole := s.encoder.LeastWhole()
	if !r.keepsWhole || !s.receipt.Complete || leastWhole > most {
		return s.encoder.Limit(budget, s.scope)
	}
	short := &s.shortfall
	fits := s.encoder.Fits(budget)
	if !fits {
		short.note(r.now)
	}
	isBrief := short.isBrief(r.now)
	if isBrief {
		s.conn.SaveUp()
	}
	wasWhole := short.wasWhole
	short.wasWhole = fits || isBrief && leastWhole <= budget
	switch {
	case !fits && short.wasWhole:
		s.encoder.KeepWhole(budget)
	case !fits && isBrief && wasWhole:
		s.encoder.PutOff()
	default:
		return s.encoder.Limit(budget, s.scope)
	}
	return true
}

// note takes the time of a snapshot that does not fit.
func (s *shortfall) note(now clock.Instant) {
	if now.Sub(s.latest) > calmTime {
		s.began = now
	}
	s.latest = now
}

// isBrief reports whether there is a shortfall, and it is not yet too long.
func (s *shortfall) isBrief(now clock.Instant) bool {
	return now.Sub(s.latest) <= calmTime && now.Sub(s.began) < longestShortfall
}
