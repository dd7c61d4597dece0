package lobby

import (
	"sync"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/tool/pause"
)

// keepGap is short enough that a server's lapse and a gap together fit in a fact's life.
const keepGap = 20 * time.Second

// keepHomes runs until Close. A server that is down sends no heartbeats, so a lobby that starts meanwhile
// must learn of its saved rooms in another way: from the other lobbies of its store, or from its state folder.
func (l *Lobby) keepHomes() {
	file := homesFile{dir: l.config.State, limit: maxHomesBytes, shared: l.config.Store != "", logger: l.logger}
	defer file.close()
	var warn sync.Once
	for running := true; running; running = pause.For(l.stopping, keepGap) {
		var homes []*directory.Server
		err := l.replica.Read(func(d *directory.Directory, _ clock.Instant) error {
			homes = d.Homes()
			return nil
		})
		if err != nil {
			continue // the replica logs that
		}
		file.keep(homes)
		if l.config.Store != "" {
			l.remind(homes)
		} else if l.config.State == "" && len(homes) > 0 {
			warn.Do(func() {
				l.logger.Warn("the lobby has no state folder, so if it restarts while a server is down, that server's saved rooms can open empty elsewhere")
			})
		}
	}
	file.keep(l.replica.LastHomes())
}

// remind gives each server that is down a write of its own, so that no entry is larger than a heartbeat.
func (l *Lobby) remind(homes []*directory.Server) {
	for _, home := range homes {
		if time.Since(timeOf(home.HeardAt)) < directory.Lapse {
			continue
		}
		err := l.replica.Write(func(d *directory.Directory, now clock.Instant) error {
			d.Remind(now, home.ID)
			return nil
		})
		if err != nil {
			return
		}
	}
}

func timeOf(at clock.Instant) time.Time { return time.Unix(0, int64(at)).UTC() }

// notice runs on the replica's goroutine.
func (l *Lobby) notice(n directory.Notice) {
	s := n.Server
	if n.Kind == directory.Contested {
		l.metrics.contested.Inc()
		if !n.Again {
			l.logger.Error("two servers have saved a room of one name, and joins go to the older; close or discard one of them",
				"room", n.Room, "older", s.Address, "older_since", time.UnixMilli(s.Saved[n.Room]).UTC(),
				"newer", n.Rival.Address, "newer_since", time.UnixMilli(n.Rival.Saved[n.Room]).UTC())
		}
		return
	}
	logger := l.logger.With("id", s.ID, "address", s.Address, "game", s.Game, "rooms", len(s.Saved))
	switch n.Kind {
	case directory.Away:
		logger.Warn("a server is down, and the names of its saved rooms wait for it; if it has gone for good, give the lobby its id as retired",
			"until", timeOf(s.HeardAt.Add(directory.MaxAbsence)))
	case directory.Retired:
		logger.Info("a server is retired, so the names of its saved rooms are free")
	case directory.Overdue:
		logger.Warn("a server has been down for a week, so the names of its saved rooms are free")
	case directory.CrowdedOut:
		logger.Error("too many servers are down for the lobby to wait for this one, so the names of its saved rooms are free")
	}
}
