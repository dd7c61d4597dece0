package servercore

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// roster is who is in a room.
type roster struct {
	members []*Member
	// byPlayer has the same members.
	byPlayer map[ident.Player]*Member
	// departing is the former members that are still to be sent events.
	departing []*Member
	// bots is in order of joining, and so of ID.
	bots []*bot
	// places counts the players of each address, those who are away too.
	places map[netip.Prefix]int
	// lastPlayer is the latest ID that was given out. None is given twice.
	lastPlayer ident.Player
}

// takePlace counts a new player against its address, and returns its ID.
func (r *roster) takePlace(subscriber netip.Prefix) ident.Player {
	r.places[subscriber]++
	return r.nextPlayer()
}

func (r *roster) nextPlayer() ident.Player {
	r.lastPlayer++
	return r.lastPlayer
}

func (r *roster) freePlace(subscriber netip.Prefix) {
	r.places[subscriber]--
	if r.places[subscriber] == 0 {
		delete(r.places, subscriber)
	}
}

func (r *roster) add(m *Member) {
	r.members = append(r.members, m)
	r.byPlayer[m.seat.Player] = m
}

// remove takes a member out. One whose connection is closing in good order becomes a departing one.
func (r *roster) remove(m *Member) {
	r.members = slices.DeleteFunc(r.members, func(other *Member) bool { return other == m })
	delete(r.byPlayer, m.seat.Player)
	if m.conn.Closing() {
		r.departing = append(r.departing, m)
	}
}

// dropDeparted forgets the former members that have had their last events.
func (r *roster) dropDeparted(final ident.Tick) {
	r.departing = slices.DeleteFunc(r.departing, func(m *Member) bool { return m.lastEventTick <= final })
}

// bot returns the bot that plays as player, or nil.
func (r *roster) bot(player ident.Player) *bot {
	i, found := slices.BinarySearchFunc(r.bots, player, func(b *bot, p ident.Player) int { return cmp.Compare(b.seat.Player, p) })
	if !found {
		return nil
	}
	return r.bots[i]
}

// Member returns the member who plays as player, or nil.
func (r *Room) Member(player ident.Player) *Member {
	return r.roster.byPlayer[player]
}

func (r *Room) connected(player ident.Player) (*Member, error) {
	if m := r.Member(player); m != nil {
		return m, nil
	}
	if r.roster.bot(player) != nil {
		return nil, fmt.Errorf("player %d is a bot, and has no connection", player)
	}
	return nil, fmt.Errorf("player %d is not connected", player)
}

// Players returns how many are playing or away, other than bots.
func (r *Room) Players() int { return len(r.roster.members) + len(r.holders.away) }

// eachListener calls f for all who may still be sent events.
func (r *roster) eachListener(f func(*Member)) {
	for _, m := range r.members {
		f(m)
	}
	for _, m := range r.departing {
		f(m)
	}
}
