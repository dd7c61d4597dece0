package gate

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/stats"
)

// maxBans keeps a join's look through them under 0.1 ms.
const maxBans = 10_000

// Ban keeps a range of addresses out.
type Ban struct {
	Addresses netip.Prefix
	Reason    string
	Until     clock.Instant
}

func (b *Ban) covers(path conn.Path) bool {
	return path.Address().IsValid() && b.Addresses.Contains(path.Remote.Addr().WithZone(""))
}

func (b *Ban) text() string { return withReason("this address is banned from the server", b.Reason) }

func withReason(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + ": " + reason
}

// Kick ends the connection of a player of the default room.
func (g *Gate) Kick(now clock.Instant, player ident.Player, reason string) error {
	at := slices.IndexFunc(g.peers, func(p *peer) bool { return p.member != nil && p.member.Player() == player })
	if at < 0 {
		return fmt.Errorf("player %d is not connected", player)
	}
	if err := protocol.CheckName("the reason", reason); err != nil {
		return err
	}
	g.end(now, g.peers[at], protocol.Ending{End: stats.Kicked, Text: withReason("the server removed this player", reason)})
	return nil
}

// Ban kicks those at the addresses, and refuses them for that long, or with zero for good.
// It replaces a ban of the same addresses.
func (g *Gate) Ban(now clock.Instant, addresses netip.Prefix, length time.Duration, reason string) error {
	ban := Ban{plain(addresses), reason, clock.Never}
	if length != 0 {
		ban.Until = now.Add(min(length, clock.MaxGameTime))
	}
	if !ban.Addresses.IsValid() || length < 0 {
		return errors.New("a ban needs an address, and a length that is not negative")
	}
	if err := protocol.CheckName("the reason", reason); err != nil {
		return err
	}
	if g.Unban(now, addresses); len(g.bans) >= maxBans {
		return fmt.Errorf("there are %d bans, which is the most; ban ranges, or lift some", len(g.bans))
	}
	g.bans = append(g.bans, ban)
	for _, p := range slices.Backward(g.peers) {
		if p.member != nil && ban.covers(p.conn.Path()) {
			g.end(now, p, protocol.Ending{End: stats.Kicked, Text: ban.text()})
		}
	}
	return nil
}

// plain returns a range as the paths' addresses would be in it.
func plain(addresses netip.Prefix) netip.Prefix {
	const mappedBits = 96
	if addresses.Addr().Is4In6() && addresses.Bits() >= mappedBits {
		addresses = netip.PrefixFrom(addresses.Addr().Unmap(), addresses.Bits()-mappedBits)
	}
	return addresses.Masked()
}

// Unban lifts the ban of just those addresses, and reports whether there was one.
func (g *Gate) Unban(now clock.Instant, addresses netip.Prefix) bool {
	before, lifted := len(g.Bans(now)), plain(addresses)
	g.bans = slices.DeleteFunc(g.bans, func(b Ban) bool { return b.Addresses == lifted })
	return len(g.bans) < before
}

// Bans returns those in force, oldest first, valid until the gate is next called.
func (g *Gate) Bans(now clock.Instant) []Ban {
	g.bans = slices.DeleteFunc(g.bans, func(b Ban) bool { return b.Until <= now })
	return g.bans
}

// banned returns the refusal for a path, or nil.
func (g *Gate) banned(now clock.Instant, path conn.Path) *protocol.Refusal {
	for i := range g.bans {
		if b := &g.bans[i]; now < b.Until && b.covers(path) {
			return &protocol.Refusal{Ending: protocol.Ending{End: stats.Unauthorized, Text: b.text()}}
		}
	}
	return nil
}
