package directory

import (
	"errors"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

// A directory that has just started lacks servers until their next heartbeats.
// It must not then turn a player away for good, or open an empty world under a saved one's name.

// roundOfHeartbeats is how long every live server takes to be heard.
const roundOfHeartbeats = message.HeartbeatGap + 2*time.Second

var errRoomUnheard = message.Unavailable.Errorf("the lobby has just started, and has yet to hear which server has that room; try again shortly")

// noteTime keeps the earliest time of which the directory knows anything.
func (d *Directory) noteTime(at clock.Instant) {
	if d.knownSince == 0 || at < d.knownSince {
		d.knownSince = at
	}
}

func (d *Directory) hasHeardAll(now clock.Instant) bool {
	return d.config.OneServer || now.Sub(d.knownSince) >= roundOfHeartbeats
}

// mayChange marks an answer that a server which has yet to be heard could change.
func (d *Directory) mayChange(now clock.Instant, err error) error {
	failure, failed := errors.AsType[*message.Error](err)
	if !failed || d.hasHeardAll(now) || failure.Code != message.NoServer && failure.Code != message.NoRoom {
		return err
	}
	return &message.Error{Code: failure.Code, Text: failure.Text, Passing: true}
}

// checkAllHeard refuses to open a room by a name that a server which has yet to be heard may have saved.
func (d *Directory) checkAllHeard(now clock.Instant, request *message.Join) error {
	scope := scopeOf(request)
	persists := func(s *server) bool { return s.Persists && s.fits(scope) }
	if request.Server == "" && !d.hasHeardAll(now) && slices.ContainsFunc(d.servers.sorted, persists) {
		return errRoomUnheard
	}
	return nil
}
