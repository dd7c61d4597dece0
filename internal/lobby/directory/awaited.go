package directory

import (
	"cmp"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
)

const (
	// MaxAbsence is how long after a server's last heartbeat the names of its saved rooms wait for it.
	MaxAbsence = 7 * 24 * time.Hour
	// MaxAwayServers and MaxAwayRooms bound the servers that are awaited for over a minute, and
	// all their saved rooms. Past either, those that have been silent for longest are given up.
	MaxAwayServers, MaxAwayRooms = 1024, 1_000_000
)

// NoticeKind says what a [Notice] is of.
type NoticeKind int

// The kinds of notice.
const (
	// Away is for a home that has been silent for over a minute.
	Away NoticeKind = iota
	// Retired, Overdue and CrowdedOut are for a home that is given up, and say why.
	Retired
	Overdue
	CrowdedOut
	// Contested is for each join by a name that more than one server has saved.
	Contested
)

// Notice is what an operator should know of a home.
type Notice struct {
	Kind   NoticeKind
	Server *Server
	// Room and Rival are the contested name, and a server that is passed over. Again says that this has been told before.
	Room  string
	Rival *Server
	Again bool
}

func (d *Directory) notify(notice Notice) {
	if d.config.Notify != nil {
		d.config.Notify(notice)
	}
}

// absence is what has become of a server since its last heartbeat.
type absence struct {
	// missed says that it has been told of as Away, and released that it is awaited no longer.
	missed, released bool
}

// awaited reports whether a server takes no joins, but should be back with its rooms.
func (s *server) awaited(now clock.Instant) bool {
	return s.Persists && !s.released && !s.takesJoins(now)
}

func (s *server) keepsNames(now clock.Instant) bool { return s.takesJoins(now) || s.awaited(now) }

// folderMark tells the runs of one state folder, each of which has a new ID. They have one key, but servers
// can be given the same key. So they must also have one address, or default rooms of one age.
type folderMark struct {
	key, address string
	started      int64
}

func (s *server) folderMarks() [2]folderMark {
	byAddress := folderMark{key: s.Key, address: s.Address}
	if started, saved := s.Saved[""]; saved {
		return [2]folderMark{byAddress, {key: s.Key, started: started}}
	}
	return [2]folderMark{byAddress, byAddress}
}

// lastHeard returns when a run of each of those servers' folders was last heard.
func (t *servers) lastHeard(of []*server) map[folderMark]clock.Instant {
	heard := map[folderMark]clock.Instant{}
	for _, s := range of {
		for _, mark := range s.folderMarks() {
			heard[mark] = 0
		}
	}
	for _, s := range t.sorted {
		for _, mark := range s.folderMarks() {
			if at, wanted := heard[mark]; wanted && s.Persists {
				heard[mark] = max(at, s.HeardAt)
			}
		}
	}
	return heard
}

// reviewAwaited releases the servers that have come back as another run, or that are waited for no longer.
func (d *Directory) reviewAwaited(now clock.Instant) {
	var awaited []*server
	for _, s := range d.servers.sorted {
		if s.awaited(now) {
			awaited = append(awaited, s)
		}
	}
	if len(awaited) == 0 {
		return
	}
	slices.SortStableFunc(awaited, func(a, b *server) int { return cmp.Compare(b.HeardAt, a.HeardAt) })
	heard := d.servers.lastHeard(awaited)
	servers := 0
	rooms := 0
	for _, s := range awaited {
		marks := s.folderMarks()
		switch silence := now.Sub(s.HeardAt); {
		case max(heard[marks[0]], heard[marks[1]]) > s.HeardAt:
			s.released = true
		case slices.Contains(d.config.Retired, s.ID):
			d.giveUp(s, Retired)
		case silence <= serverMemory || !d.hasHeardAll(now): // it may be the lobby that was away
		case !s.missed && !s.isHome():
			s.released = true
		case silence > MaxAbsence:
			d.giveUp(s, Overdue)
		case servers == MaxAwayServers || rooms+len(s.Saved) > MaxAwayRooms:
			d.giveUp(s, CrowdedOut)
		default:
			servers++
			rooms += len(s.Saved)
			d.miss(s)
		}
	}
}

func (d *Directory) giveUp(s *server, why NoticeKind) {
	s.released = true
	d.notify(Notice{Kind: why, Server: s.Server})
}

// miss keeps no more of a server than its rooms' names.
func (d *Directory) miss(s *server) {
	if s.missed {
		return
	}
	s.missed = true
	s.Server = s.asHome()
	s.report(nil)
	d.notify(Notice{Kind: Away, Server: s.Server})
}
