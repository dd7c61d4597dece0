package directory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

// A saved room has one home: the server that has had a room of that name for longest. A join by that name
// goes there or fails, since any other server would open an empty world that passes for the real one.

var errRoomAway = message.Unavailable.Errorf("the room's server is down or restarting; try again later")

// scopeOf returns the servers among which a name means one room. It leaves out what a
// client sends by itself, such as its version, and what may change from one run to the next.
func scopeOf(request *message.Join) *message.Filter {
	return &message.Filter{Game: request.Game, Region: request.Region, Server: request.Server}
}

// homeOf returns the home of the room that a request names, or nil.
func (d *Directory) homeOf(now clock.Instant, request *message.Join) *server {
	name := *request.Room
	scope := scopeOf(request)
	var claimants []*server
	for _, s := range d.servers.sorted {
		if _, saved := s.Saved[name]; saved && s.fits(scope) && s.keepsNames(now) {
			claimants = append(claimants, s)
		}
	}
	if len(claimants) == 0 {
		return nil
	}
	// Rooms of one age are copies of one save. An address orders them the same way after a restart, as an ID would not.
	home := slices.MinFunc(claimants, func(a, b *server) int {
		return cmp.Or(cmp.Compare(a.Saved[name], b.Saved[name]), compareBools(a.awaited(now), b.awaited(now)), strings.Compare(a.Address, b.Address))
	})
	rivals := slices.DeleteFunc(claimants, func(s *server) bool {
		hasMoved := s.Saved[name] == home.Saved[name] && (s.awaited(now) || s.Key == home.Key)
		return s == home || hasMoved
	})
	if len(rivals) > 0 {
		d.notify(Notice{Kind: Contested, Server: home.Server, Room: name, Rival: rivals[0].Server, Again: rivals[0].passOver(name)})
	}
	return home
}

// passOver notes that a join has gone to an older room of that name, and reports whether one had before.
func (s *server) passOver(name string) (again bool) {
	if s.contested[name] {
		return true
	}
	if s.contested == nil || len(s.contested) >= len(s.Saved) {
		s.contested = map[string]bool{}
	}
	s.contested[name] = true
	return false
}

// findAtHome ignores the servers that the request would avoid, since the room is nowhere else.
func (d *Directory) findAtHome(now clock.Instant, request *message.Join, home *server, party int) (search, error) {
	if home.awaited(now) {
		return search{}, errRoomAway
	}
	anywhere := *request
	anywhere.Avoid = nil
	r := home.named(*request.Room)
	if !d.suits(now, &anywhere, home) || !home.hasLabels(request.Labels, r.Labels) {
		return search{}, message.NoServer.Errorf("the room is saved on a server that does not fit the request; it runs version %q", home.Version)
	}
	found := search{fits: true}
	found.considerNamed(r, party)
	return found, nil
}

// Homes returns the servers that have saved rooms, whether they are up or awaited, with only what it takes
// to hold their rooms' names. Give them to [New] or [Directory.Remind], since one that is down cannot speak for itself.
func (d *Directory) Homes() (homes []*Server) {
	for _, s := range d.servers.sorted {
		if s.isHome() && !s.released {
			homes = append(homes, s.asHome())
		}
	}
	return homes
}

// isHome leaves out the default room, which every server has, and those that were opened for one match.
func (s *Server) isHome() bool {
	for name := range s.Saved {
		if name != "" && !message.ForOneMatch(name) {
			return s.Persists
		}
	}
	return false
}

func (s *Server) asHome() *Server {
	contact := message.Contact{Address: s.Address, Key: s.Key}
	return NewHome(message.Description{ID: s.ID, Game: s.Game, Region: s.Region, Contact: contact}, s.Saved, s.HeardAt)
}

// NewHome returns one of [Directory.Homes]. It takes no joins until its server is heard.
func NewHome(of message.Description, saved map[string]int64, heardAt clock.Instant) *Server {
	return &Server{Heartbeat: message.Heartbeat{Description: of, Closed: true, Persists: true, Saved: saved}, HeardAt: heardAt}
}

// recall takes a home, unless that server has been heard since.
func (t *servers) recall(home *Server) {
	known := t.byID[home.ID]
	if known == nil && len(t.sorted) < MaxServers || known != nil && known.HeardAt < home.HeardAt {
		t.update(home)
	}
}

// Remind makes a fact of the server with that ID, if it is awaited. That is needed within each [FactLife].
func (d *Directory) Remind(now clock.Instant, id string) {
	if s := d.servers.byID[id]; s != nil && s.awaited(now) {
		d.record(Fact{Away: s.asHome()})
	}
}
