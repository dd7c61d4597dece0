package directory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

const (
	// MaxServers bounds the servers that are known, with those that have lately gone or are awaited.
	MaxServers = 20_000
	// Lapse is the silence after which a server is not listed. It is four heartbeats.
	Lapse = 20 * time.Second
	// MaxSkew is how far a heartbeat's time may be from the lobby's.
	MaxSkew = 30 * time.Second
	// A server is remembered until none of its heartbeats could be replayed, or for longer if it is awaited.
	serverMemory = 2 * MaxSkew
)

// Server is a heartbeat that a lobby has taken. It never changes, so any goroutine may read it.
type Server struct {
	message.Heartbeat
	// Local says that the server is on the lobby's machine and has named no host.
	// A client then reaches it at the host by which it reached the lobby.
	Local             bool `json:",omitempty"`
	HeardAt, ProbedAt clock.Instant
}

// Clock returns what the server's clock shows at a time of the lobby's, or a little less.
func (s *Server) Clock(at clock.Instant) time.Time {
	return time.UnixMilli(s.TimeMs).Add(at.Sub(s.HeardAt))
}

// server is the latest heartbeat of one run of a server, with the seats that have been given since.
type server struct {
	*Server
	rooms
	// replaced says that another run has its address. allocated runs ahead of the heartbeat's own word.
	replaced, allocated bool
	absence
	// contested has the rooms for which it has been passed over, since another server has an older one of that name.
	contested map[string]bool
}

func (s *server) takesJoins(now clock.Instant) bool {
	return !s.Closed && !s.replaced && now.Sub(s.HeardAt) < Lapse
}

// onStandby reports whether the server's fleet may still delete it at any time.
func (s *server) onStandby() bool { return s.Fleet != nil && !s.Fleet.Allocated && !s.allocated }

// spareRooms is how many more rooms joins can open.
func (s *server) spareRooms() int { return max(0, s.MaxRooms-len(s.byName)) }

// fits checks all of a filter but its labels, which a room may have.
func (s *server) fits(f *message.Filter) bool {
	allows := func(want, have string) bool { return want == "" || want == have }
	return allows(f.Game, s.Game) && allows(f.Build, s.Build) && allows(f.Region, s.Region) && allows(f.Server, s.ID) &&
		(f.Version == nil || *f.Version == s.Version) && (f.Locked == nil || *f.Locked == s.Locked)
}

// hasLabels reports whether a room with those labels of its own has all that are wanted.
func (s *Server) hasLabels(wanted, ofRoom map[string]string) bool {
	if len(wanted) == 0 { // ranging over an empty map is not free, and this runs for each server
		return true
	}
	for name, want := range wanted {
		have, ok := ofRoom[name]
		if !ok {
			have, ok = s.Labels[name]
		}
		if !ok || have != want {
			return false
		}
	}
	return true
}

// servers indexes the servers that are known.
type servers struct {
	sorted    []*server // by ID
	byID      map[string]*server
	byAddress map[string]*server
	invites   invites
}

func newServers(invite func(address, room string) string) servers {
	return servers{byID: map[string]*server{}, byAddress: map[string]*server{}, invites: invites{invite, map[string]*room{}, map[string]savedRoom{}}}
}

func (t *servers) position(id string) (index int, found bool) {
	return slices.BinarySearchFunc(t.sorted, id, func(s *server, id string) int { return strings.Compare(s.ID, id) })
}

func (t *servers) update(beat *Server) {
	s, known := t.byID[beat.ID]
	if !known {
		s = &server{Server: beat}
		s.rooms = newRooms(s, &t.invites)
		t.byID[s.ID] = s
		index, _ := t.position(s.ID)
		t.sorted = slices.Insert(t.sorted, index, s)
	}
	t.releaseAddress(s)
	s.Server = beat
	s.absence = absence{}
	// The last word of a server that has stopped must not displace its successor.
	if !beat.Closed {
		if earlier := t.byAddress[beat.Address]; earlier != nil {
			earlier.replaced = true
		}
		t.byAddress[beat.Address] = s
		s.replaced = false
	}
	s.report(beat.Rooms)
	s.reportSaved(beat.Saved)
}

func (t *servers) releaseAddress(s *server) {
	if t.byAddress[s.Address] == s {
		delete(t.byAddress, s.Address)
	}
}

func (t *servers) sweep(now clock.Instant) {
	t.sorted = slices.DeleteFunc(t.sorted, func(s *server) bool {
		if now.Sub(s.HeardAt) <= serverMemory || s.awaited(now) {
			return false
		}
		delete(t.byID, s.ID)
		t.releaseAddress(s)
		s.report(nil)
		s.reportSaved(nil)
		return true
	})
}

// Server returns the latest heartbeat of the server with that ID, or nil.
func (d *Directory) Server(id string) *Server {
	if s := d.servers.byID[id]; s != nil {
		return s.Server
	}
	return nil
}

// CheckNew returns why Announce would refuse a heartbeat, or nil.
func (d *Directory) CheckNew(now clock.Instant, beat *message.Heartbeat) error {
	known := d.Server(beat.ID)
	switch skew := time.UnixMilli(beat.TimeMs).Sub(time.Unix(0, int64(now))); {
	case skew.Abs() > MaxSkew:
		return message.Unauthorized.Errorf("the heartbeat's time is %v from the lobby's, and can be at most %v; set both clocks", skew.Abs().Round(time.Second), MaxSkew)
	case known != nil && beat.TimeMs <= known.TimeMs:
		return message.Unauthorized.Errorf("the heartbeat is no newer than the server's last")
	case known == nil && len(d.servers.sorted) >= MaxServers:
		return message.TooMany.Errorf("the lobby knows %d servers, which is its most", MaxServers)
	}
	return nil
}

// Announce takes a heartbeat that has been proved and checked.
func (d *Directory) Announce(now clock.Instant, s Server) error {
	if err := d.CheckNew(now, &s.Heartbeat); err != nil {
		return err
	}
	s.HeardAt = now
	d.record(Fact{Server: &s})
	return nil
}

// Allocate notes that an allocator has given out a server, and reports whether that one is known.
func (d *Directory) Allocate(now clock.Instant, namespace, name string) bool {
	index := slices.IndexFunc(d.servers.sorted, func(s *server) bool {
		return s.takesJoins(now) && s.Fleet != nil && s.Fleet.Namespace == namespace && s.Fleet.Name == name
	})
	if index >= 0 {
		d.record(Fact{Allocated: d.servers.sorted[index].ID})
	}
	return index >= 0
}

// List returns up to limit servers that fit the filter and whose IDs come after that one, in that order.
func (d *Directory) List(now clock.Instant, filter *message.Filter, after string, limit int) (page []*Server, more bool) {
	index, found := d.servers.position(after)
	if found {
		index++
	}
	for _, s := range d.servers.sorted[index:] {
		if !s.takesJoins(now) || !s.fits(filter) || d.config.Allocates && s.onStandby() {
			continue
		}
		if !s.hasLabels(filter.Labels, nil) && (!s.labelled || len(s.PublicRooms(filter.Labels, 1)) == 0) {
			continue
		}
		if len(page) == limit {
			return page, true
		}
		page = append(page, s.Server)
	}
	return page, false
}

// PublicRooms returns up to limit rooms that have the labels. Those with a free place come first.
func (s *Server) PublicRooms(labels map[string]string, limit int) []message.Room {
	found := []message.Room{}
	for _, full := range []bool{false, true} {
		for _, r := range s.Rooms {
			if len(found) == limit {
				return found
			}
			if (r.Players >= r.MaxPlayers) == full && !message.NeedsSeat(r.Name) && s.hasLabels(labels, r.Labels) {
				found = append(found, r)
			}
		}
	}
	return found
}

// compareLoad puts first the server that should get a new room. A fleet's servers are
// packed, so that it can shrink. Others run anyway, so they share the load.
func compareLoad(a, b *server) int {
	order := cmp.Compare(a.players+a.held, b.players+b.held)
	if a.Fleet != nil && b.Fleet != nil {
		return -order
	}
	return order
}
