package servercore

import (
	"errors"
	"fmt"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/event"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Send sends a message to the players, or with none to everyone. It gives a
// server command to the next tick, once for each player, or with none for nobody.
// One player's failure does not stop the others'.
func (r *Room) Send(now clock.Instant, parcel bind.Parcel, to []tickahead.PlayerID) (err error) {
	if parcel.Role == step.ServerCommand {
		return r.order(parcel, to)
	}
	if len(to) == 0 {
		for _, m := range r.members {
			err = errors.Join(err, m.sendMail(now, parcel))
		}
	}
	for _, player := range to {
		m, absent := r.connected(ident.Player(player))
		if absent == nil {
			absent = m.sendMail(now, parcel)
		}
		err = errors.Join(err, absent)
	}
	return err
}

func (r *Room) order(parcel bind.Parcel, to []tickahead.PlayerID) error {
	if len(to) == 0 {
		to = []tickahead.PlayerID{0}
	}
	for _, player := range to {
		if !r.timeline.ServerOrder(step.Order{Kind: parcel.Kind, Player: ident.Player(player), Row: parcel.Row}) {
			return tickahead.ErrQueueFull
		}
	}
	return nil
}

func (m *Member) sendMail(now clock.Instant, parcel bind.Parcel) error {
	if err := m.conn.SendMail(now, m.room.game.Kinds[parcel.Kind].Kind, parcel.Kind, parcel.Data); err != nil {
		return fmt.Errorf("player %d: %w", m.seat.Player, err)
	}
	return nil
}

// Transfers lists the messages on their way to or from a player.
func (r *Room) Transfers(player ident.Player) []stats.Transfer {
	if m := r.Member(player); m != nil {
		return m.conn.Transfers(r.game.KindName)
	}
	return nil
}

// finalEvents hands a final tick's events to their handlers and their audiences.
func (r *Room) finalEvents(tick ident.Tick, events *step.Events) {
	if len(events.List) == 0 {
		return
	}
	r.mailroom.addEvents(events)
	for _, m := range r.members {
		for next, sent := 0, false; next < len(events.List) && tick >= m.joined; {
			var any bool
			r.batch, next, any = event.AppendBatch(append(r.batch[:0], protocol.KindEvents), r.game.EventLanes, tick, events, next, m.seat.Player, r.listenerOf(m, tick))
			if sent = sent || any; sent && m.conn.SendBytes(r.batch) != nil {
				m.stuck = true
			}
		}
	}
}
