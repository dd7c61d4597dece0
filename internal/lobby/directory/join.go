package directory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/lobby/seat"
)

// Placement is a party's seats.
type Placement struct {
	// Server is the server's ID, and Seats has the ID of each seat.
	Server, Room string
	Seats        []string
	Invite       string `json:",omitempty"`
	Team         int    `json:",omitempty"`
	At           clock.Instant
}

// NeedsServer is the error of a request that only a server on standby could take.
// Have one allocated from that fleet, call Allocate, and ask again.
type NeedsServer struct{ message.Fleet }

func (*NeedsServer) Error() string { return "a server must be allocated" }

var errNoServer = message.NoServer.Errorf("no server that takes joins fits the request; check its game, version, region and labels")

// choice is a room to seat a party in. With no room, one is to be opened on the server.
type choice struct {
	server *server
	room   *room
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// consider replaces c by other if that is better. Best is a server that needs no password, then
// one that needs no allocation, and then the fullest room, before any is opened.
func (c *choice) consider(other choice) {
	if c.server == nil || c.compare(other) > 0 {
		*c = other
	}
}

func (c *choice) compare(other choice) int {
	order := cmp.Or(compareBools(c.server.Locked, other.server.Locked), compareBools(c.server.onStandby(), other.server.onStandby()),
		compareBools(c.room == nil, other.room == nil))
	if order == 0 && c.room != nil {
		order = cmp.Compare(other.room.taken(), c.room.taken())
	}
	return cmp.Or(order, compareLoad(c.server, other.server))
}

// search is the result of looking for a party's room.
type search struct {
	best choice
	// fits says that some server fits the filter, even if it is full.
	fits bool
	// left is what would still be free for such requests after this one: places, or if it must open a room, rooms.
	left int
}

// Join gives a party its seats, or none. holder is as in [Seat]. The request must have passed its Check.
func (d *Directory) Join(now clock.Instant, request *message.Join, holder string) (Placement, error) {
	party := max(1, request.Party)
	if err := d.holds.holders.checkTotal(holder, party); err != nil {
		return Placement{}, err
	}
	found, err := d.find(now, request, party)
	switch {
	case err != nil:
		return Placement{}, d.mayChange(now, err)
	case !found.fits:
		return Placement{}, d.mayChange(now, errNoServer)
	case found.best.server == nil:
		return Placement{}, message.Full.Errorf("no room that fits the request has a place for a party of %d", party)
	}
	if err := cmp.Or(d.holds.holders.checkShare(holder, party, found.left), d.checkAllocated(found.best.server)); err != nil {
		return Placement{}, err
	}
	s := found.best.server
	placed := Placement{Server: s.ID, Room: d.roomName(found.best, request), At: now}
	grant := &Grant{Server: s.ID, Room: placed.Room, At: now}
	placed.Seats = d.addSeats(grant, party, holder)
	d.record(Fact{Grant: grant})
	placed.Invite = s.byName[placed.Room].invite
	return placed, nil
}

func (d *Directory) addSeats(grant *Grant, count int, holder string) (ids []string) {
	for range count {
		id := d.config.NewID()
		ids = append(ids, id)
		grant.Seats = append(grant.Seats, Seat{id, holder})
	}
	return ids
}

func (d *Directory) checkAllocated(s *server) error {
	if d.config.Allocates && s.onStandby() {
		return &NeedsServer{*s.Fleet}
	}
	return nil
}

func (d *Directory) roomName(c choice, request *message.Join) string {
	switch {
	case c.room != nil:
		return c.room.Name
	case request.NamesRoom():
		return *request.Room
	case request.Private:
		return message.PrivatePrefix + d.config.NewID()
	}
	return message.PublicPrefix + d.config.NewID()
}

func (d *Directory) find(now clock.Instant, request *message.Join, party int) (search, error) {
	switch {
	case request.Invite != "":
		return d.findInvited(now, request, party)
	case request.NamesRoom():
		return d.findNamed(now, request, party)
	}
	return d.findAny(now, request, party), nil
}

// suits reports whether a request may go to a server, whatever its labels.
func (d *Directory) suits(now clock.Instant, request *message.Join, s *server) bool {
	// An allocator picks the server itself, so none on standby can be asked for by its ID.
	pickedOnStandby := request.Server != "" && d.config.Allocates && s.onStandby()
	return s.fits(&request.Filter) && s.takesJoins(now) && !pickedOnStandby && !slices.Contains(request.Avoid, s.ID)
}

// findAny is for quick play, and for a new private room.
func (d *Directory) findAny(now clock.Instant, request *message.Join, party int) (found search) {
	for _, s := range d.servers.sorted {
		if !d.suits(now, request, s) {
			continue
		}
		if s.hasLabels(request.Labels, nil) {
			found.fits = true
			found.considerOpening(s, party, request.Private)
		}
		if !request.Private {
			found.considerVacant(s, party, request.Labels)
		}
	}
	if request.Private {
		found.left--
	} else {
		found.left -= party
	}
	return found
}

// considerOpening counts what is left in rooms if the request takes a whole one.
func (f *search) considerOpening(s *server, party int, takesRoom bool) {
	spare := s.spareRooms()
	if spare > 0 && party <= s.RoomSize {
		f.best.consider(choice{server: s})
	}
	if takesRoom {
		f.left += spare
	} else {
		f.left += spare * s.RoomSize
	}
}

func (f *search) considerVacant(s *server, party int, labels map[string]string) {
	if s.labelled && len(labels) > 0 {
		f.considerLabelled(s, party, labels)
		return
	}
	if !s.hasLabels(labels, nil) {
		return
	}
	f.left += s.places
	for _, r := range s.vacant {
		if r.free() >= party {
			f.best.consider(choice{s, r})
			return
		}
	}
}

// considerLabelled is for rooms that differ in their labels, and so must each be looked at.
func (f *search) considerLabelled(s *server, party int, labels map[string]string) {
	f.fits = f.fits || len(s.PublicRooms(labels, 1)) > 0
	for _, r := range s.vacant {
		if !s.hasLabels(labels, r.Labels) {
			continue
		}
		f.left += r.free()
		if r.free() >= party {
			f.best.consider(choice{s, r})
		}
	}
}

// findNamed opens the room only if no server has it, so that all who name it meet.
func (d *Directory) findNamed(now clock.Instant, request *message.Join, party int) (search, error) {
	if home := d.homeOf(now, request); home != nil {
		return d.findAtHome(now, request, home, party)
	}
	var existing, opening search
	for _, s := range d.servers.sorted {
		if !d.suits(now, request, s) {
			continue
		}
		r := s.named(*request.Room)
		switch {
		case r == nil && s.hasLabels(request.Labels, nil):
			opening.fits = true
			opening.considerOpening(s, party, true)
		case r != nil && s.hasLabels(request.Labels, r.Labels):
			existing.fits = true
			existing.considerNamed(r, party)
		}
	}
	if existing.fits {
		return existing, nil
	}
	if err := d.checkAllHeard(now, request); err != nil {
		return search{}, err
	}
	if opening.fits && opening.best.server == nil {
		return opening, message.NoRoom.Errorf("there is no room %q, and no server can open it for a party of %d", *request.Room, party)
	}
	opening.left--
	return opening, nil
}

func (f *search) considerNamed(r *room, party int) {
	if r.public() && r.free() >= party {
		f.best.consider(choice{r.server, r})
		f.left = r.free() - party
	}
}

func (d *Directory) findInvited(now clock.Instant, request *message.Join, party int) (search, error) {
	r := d.servers.invites.find(now, seat.CleanInvite(request.Invite))
	if r != nil && !r.matched && r.server.awaited(now) {
		return search{}, errRoomAway
	}
	if r == nil || r.matched || !r.server.takesJoins(now) {
		return search{}, message.NoRoom.Errorf("no room has that invite code; check it, or the room may have closed")
	}
	s := r.server
	if !d.suits(now, request, s) || !s.hasLabels(request.Labels, r.Labels) {
		return search{}, message.NoServer.Errorf("the invite's room does not fit the request; it runs version %q of the game %q", s.Version, s.Game)
	}
	found := search{fits: true, left: r.free() - party}
	if found.left >= 0 {
		found.best = choice{s, r}
	}
	if strings.HasPrefix(r.Name, message.PrivatePrefix) {
		found.left = MaxUnused // whoever has its code is no stranger
	}
	return found, nil
}

// Locate returns where a seat that has been given leads. It takes no further place.
func (d *Directory) Locate(now clock.Instant, given seat.Seat, filter *message.Filter) (Placement, error) {
	s := d.servers.byID[given.Server]
	switch {
	case s == nil || !s.takesJoins(now):
		return Placement{}, d.mayChange(now, message.NoRoom.Errorf("the party's server takes no joins now"))
	case !s.Clock(now).Before(given.Expires):
		return Placement{}, message.NoRoom.Errorf("the invite to the party has expired; it is good for %v", seat.Life)
	case !s.fits(filter):
		return Placement{}, message.NoServer.Errorf("the party's room does not fit the request; it runs version %q of the game %q", s.Version, s.Game)
	}
	placed := Placement{Server: s.ID, Room: given.Room, Team: given.Team}
	if r := s.byName[given.Room]; r != nil && given.Team == 0 {
		placed.Invite = r.invite
	}
	return placed, nil
}
