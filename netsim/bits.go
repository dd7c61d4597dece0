package netsim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/schema"
)

// Bits is one part of what the server sent, over all players and the whole match.
type Bits struct {
	// Part is a field's path, or in brackets something else.
	Part string `json:"part"`
	// PerPacket is its bits, on average, in a packet of a snapshot.
	PerPacket float64 `json:"per_packet"`
	// Unstepped marks a float that travels bit for bit, which a step tag would shorten.
	Unstepped bool `json:"unstepped,omitempty"`
	// SavedByDoubling is about how much PerPacket would fall if a float's step were twice as large.
	SavedByDoubling float64 `json:"saved_by_doubling,omitempty"`
}

// The parts that belong to no table.
const (
	// ConnectionBits is IP and UDP headers, the connection's own header and tag, and its events and messages.
	ConnectionBits = "(headers, events and messages)"
	snapshotBits   = "(ticks and bases)"
	modelBits      = "(models)"
)

// bits returns the parts that took any, the largest first.
func (n *network) bits() (parts []Bits) {
	spent, described := n.account.Spending(), n.game.Schema
	packets, rest := float64(max(1, spent.Packets)), float64(8*n.bytesDown)
	add := func(part string, bits float64) *Bits {
		at := slices.IndexFunc(parts, func(b Bits) bool { return b.Part == part })
		if at < 0 {
			at, parts = len(parts), append(parts, Bits{Part: part})
		}
		parts[at].PerPacket, rest = parts[at].PerPacket+bits/packets, rest-bits
		return &parts[at]
	}
	add(snapshotBits, spent.Header+spent.Padding)
	add(modelBits, spent.Models)
	for t, spent := range spent.Tables {
		table := &described.Tables[t]
		name := table.Name
		if table.Kind == schema.Globals {
			name = "World"
		}
		add(fmt.Sprintf("(%s: which have changed)", name), spent.Statuses+spent.Quiet)
		add(fmt.Sprintf("(%s: which come and go)", name), spent.Lists)
		for i, lane := range table.Lanes {
			if lane.Field == 0 {
				add(fmt.Sprintf("(%s: teleports and cuts)", name), spent.Lanes[i])
				continue
			}
			field := add(described.Fields[lane.Field-1].Path, spent.Lanes[i])
			if field.Unstepped = lane.Precision == schema.Unstepped; lane.Precision == schema.Stepped {
				field.SavedByDoubling += spent.Misses[i] / packets
			}
		}
	}
	add(ConnectionBits, rest)
	parts = slices.DeleteFunc(parts, func(b Bits) bool { return b.PerPacket < 0.005 })
	slices.SortStableFunc(parts, func(a, b Bits) int { return cmp.Compare(b.PerPacket, a.PerPacket) })
	return parts
}
