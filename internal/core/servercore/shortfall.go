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
// first a snapshot that does not fit is put off: it has only the urgent entities, the view
// passes over it, and what it saves pays for a whole one next. Entities take turns if that is not
// enough, or if the shortfall lasts, since the nearest are then better served.
type shortfall struct {
	// began and latest are the times of its first and its latest snapshot that did not fit.
	began, latest clock.Instant
	// wasWhole says that the last snapshot fitted.
	wasWhole bool
}

// note takes the bytes that a snapshot wants and those that it may have, and reports whether to put it off.
func (s *shortfall) note(now clock.Instant, wanted, budget int) (putOff bool) {
	if wanted <= budget {
		s.wasWhole = true
		return false
	}
	if now.Sub(s.latest) > calmTime {
		s.began = now
	}
	s.latest = now
	putOff = s.wasWhole && s.isBrief(now)
	s.wasWhole = false
	return putOff
}

// isBrief reports whether there is a shortfall, and it is not yet too long.
func (s *shortfall) isBrief(now clock.Instant) bool {
	return now.Sub(s.latest) <= calmTime && now.Sub(s.began) < longestShortfall
}
