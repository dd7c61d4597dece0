package servercore

import (
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/sim/event"
	"github.com/tickahead/tickahead/internal/sim/interest"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/step"
)

// eventSender sends the events of final ticks to members. Its fields are scratch.
type eventSender struct {
	batch    []byte
	listener listener
	missed   missedSight
}

// listener is a member as the audience of one tick's events.
type listener struct {
	member   *Member
	viewer   *interest.Viewer
	missed   *missedSight
	tick     ident.Tick
	followed []ident.Player
}

func (l *listener) InGroup(group uint32) bool { return l.viewer.WasInGroup(group, l.tick) }
func (l *listener) Followed() []ident.Player  { return l.followed }

func (l *listener) Saw(id ident.ID) bool {
	return l.viewer.Saw(id, l.tick) || len(l.missed.ids) > 0 && l.missed.saw(l.member, id)
}

// finalEvents hands a final tick's events to their handlers and their audiences.
func (r *Room) finalEvents(tick ident.Tick, events *step.Events) {
	if len(events.List) == 0 {
		return
	}
	r.mailroom.addEvents(events)
	r.events.missed.find(r, tick, events)
	for i, m := range r.roster.members {
		prefetchViewers(r.roster.members, i)
		r.events.send(r.game, m, tick, events)
	}
	for _, m := range r.roster.departing {
		if tick <= m.lastEventTick {
			r.events.send(r.game, m, tick, events)
		}
	}
}

// send sends a member those of a tick's events that are for it, in as many batches as they need.
func (s *eventSender) send(game *bind.Game, m *Member, tick ident.Tick, events *step.Events) {
	if tick < m.joined {
		return
	}
	// The last batch tells the client that the tick is complete. So once one has gone, the rest go even if empty.
	begun := false
	for next := 0; next < len(events.List) && !m.stuck; {
		var hasEvents bool
		s.batch = append(s.batch[:0], protocol.KindEvents)
		s.batch, next, hasEvents = event.AppendBatch(s.batch, game.EventLanes, tick, events, next, m.seat.Player, s.listenerOf(m, tick))
		begun = begun || hasEvents
		if begun {
			m.noteSend(m.conn.SendBytes(s.batch))
		}
	}
}

// listenerOf returns nil in a game without Sight. The result is valid until the next call.
func (s *eventSender) listenerOf(m *Member, tick ident.Tick) step.Listener {
	if m.sight.viewer == nil {
		return nil
	}
	s.listener = listener{m, m.sight.viewer, &s.missed, tick, m.sight.viewer.FollowedAt(tick)}
	return &s.listener
}
