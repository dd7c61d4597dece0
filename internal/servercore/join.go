package servercore

import (
	"fmt"
	"math"
	"slices"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/snapshot"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Admission is what the server has decided of a join.
type Admission struct {
	// Account is empty for a player who cannot come back.
	Account string
	// Commands are server commands for the player's first tick.
	Commands []bind.Parcel
}

// Refusal says why a client cannot join, or is nil.
func (r *Room) Refusal(join *protocol.Join, admission Admission) *protocol.Refusal {
	refusal := &protocol.Refusal{Ending: protocol.Ending{End: stats.WrongGame}}
	switch hold, _ := r.Hold(admission.Account); {
	case join.Game != r.game.Name:
		refusal.Text = fmt.Sprintf("the server runs the game %q, and this client %q", r.game.Name, join.Game)
	case join.Version != r.game.Version:
		refusal.Text = fmt.Sprintf("the server runs version %q of the game, and this client %q", r.game.Version, join.Version)
	case join.Fields != r.fields:
		refusal.Text, refusal.Fields = "the server's world or input has other fields than this client's", r.game.Schema.Describe()
	case hold != Absent:
		return nil
	case r.Players() >= r.config.MaxPlayers || r.lastPlayer == math.MaxUint32 || !r.timeline.TakesServerOrders(len(admission.Commands)):
		refusal.End, refusal.Text = stats.ServerFull, fmt.Sprintf("the server is full, with %d players", r.Players())
	default:
		return nil
	}
	return refusal
}

// Join seats and welcomes a client that has no Refusal. Its account must be
// Absent or Away. One that is away gets its player back, which has had its first
// commands, so the new ones are dropped.
func (r *Room) Join(now clock.Instant, c *conn.Conn, join *protocol.Join, admission Admission) *Member {
	seat := r.takeBack(admission.Account)
	resumed := seat != nil
	if resumed {
		r.reconnects++
	} else {
		r.lastPlayer++
		seat = r.timeline.Join(r.lastPlayer)
	}
	m := &Member{
		room: r, conn: c, name: join.Name, account: admission.Account, joined: r.timeline.Now() + 1, forcedOffset: r.config.ForcedOffset,
		seat: seat, ordersBefore: seat.Orders(), lateBefore: seat.Inputs.Counts().Late, skippedBefore: r.skipped,
		encoder: snapshot.NewEncoder(r.history, seat.Player), sampler: snapshot.NewSampler(now, r.format, uint32(seat.Player)),
	}
	if r.members = append(r.members, m); m.account != "" {
		r.accounts[m.account] = &account{name: m.account, member: m, state: Playing}
	}
	m.openEyes()
	c.Joined(now)
	c.OpenMail(r.game.LargestMessage())
	m.send(protocol.Welcome{Player: seat.Player, ServerName: r.config.Name, TickLength: r.game.TickLength, Seed: r.config.Seed, Resumed: resumed})
	c.Flush(now) // before it would have to wait for a snapshot to ride on
	m.setRates(join.Rates)
	if resumed {
		m.ordersBefore -= len(join.Commands)
		return m
	}
	for _, command := range admission.Commands {
		r.timeline.ServerOrder(step.Order{Kind: command.Kind, Player: seat.Player, Row: command.Row})
	}
	for _, command := range join.Commands {
		command.Tick = m.joined
		m.order(command)
	}
	return m
}

// Leave takes a member out, and returns its last report. If it may come back
// and has an account, its player stays for the grace period.
func (r *Room) Leave(now clock.Instant, m *Member, end stats.End, mayComeBack bool) stats.Client {
	if mayComeBack && m.account != "" {
		r.hold(now, m)
	} else {
		r.vacate(m)
	}
	r.members = slices.DeleteFunc(r.members, func(other *Member) bool { return other == m })
	clear(r.due[:cap(r.due)]) // or it would keep the member's memory
	r.crew.watched = nil
	last := m.Stats(now)
	r.measures.ofLeavers.Add(m.totals())
	last.End, m.last = end, &last
	if r.leavers.Push(&last); r.leavers.Len() > maxLeavers {
		r.leavers.Pop()
	}
	return last
}

// Drain steps until the leave of every former member is final. The room must have no members.
func (r *Room) Drain() {
	r.tendAccounts(clock.Never)
	for r.phases.start(); !r.timeline.Settled(); {
		r.timeline.Step()
	}
}
