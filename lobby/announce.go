package lobby

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/tool/pause"
	"github.com/tickahead/tickahead/server"
)

const (
	// A server is looked at each lookGap. A heartbeat is sent if it has changed, or if one is due.
	lookGap = time.Second
	// startPoll is how often a server that has yet to run is looked at.
	startPoll = 10 * time.Millisecond
	// beatTimeout outlasts the lobby's probe, and lastBeatTimeout does not hold up a server's exit for long.
	beatTimeout     = 8 * time.Second
	lastBeatTimeout = time.Second
	maxAnswerBytes  = 4 << 10
	// ownOrigin, as a server's Web, is the origin of the lobby that lists it.
	ownOrigin = "/"
)

// destination is one lobby that a server is announced at.
type destination struct {
	// locate fills in how the server is reached, and send delivers a heartbeat.
	locate, send func(context.Context, *message.Heartbeat) error
}

// announce sends heartbeats until ctx ends, and then a last one.
func (h *Host) announce(ctx context.Context, srv *server.Server, to destination) {
	for srv.Health() != nil {
		if !pause.For(ctx, startPoll) {
			return
		}
	}
	var last message.Heartbeat // the latest that was sent, less its time
	var takenAt time.Time
	var clock beatClock
	failing := false
	for running := true; running; running = pause.For(ctx, lookGap) {
		beat := h.describe(srv)
		err := to.locate(ctx, &beat)
		if err == nil && (time.Since(takenAt) >= message.HeartbeatGap || !reflect.DeepEqual(beat, last)) {
			err = to.send(ctx, clock.stamp(beat))
			last = beat
			takenAt = time.Now()
		}
		if err != nil {
			takenAt = time.Time{}
		}
		if ctx.Err() == nil {
			h.logChange(failing, err)
			failing = err != nil
		}
	}
	if last.ID != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastBeatTimeout)
		defer cancel()
		last.Closed = true
		last.Saved = h.describeSaved(srv, nil) // the lobby keeps these names for as long as the server is down
		_ = to.send(ctx, clock.stamp(last))    // failing that, the server lapses
	}
}

// beatClock gives each heartbeat a later time than the one before, even if the machine's clock goes back
// a little. After a larger step the old time would be refused as too far ahead, so it starts afresh.
type beatClock struct{ lastMs int64 }

func (c *beatClock) stamp(beat message.Heartbeat) *message.Heartbeat {
	now := time.Now().UnixMilli()
	if now <= c.lastMs && c.lastMs-now < directory.MaxSkew.Milliseconds() {
		now = c.lastMs + 1
	}
	c.lastMs = now
	beat.TimeMs = now
	return &beat
}

// logChange logs the first of a run of failures, and its end.
func (h *Host) logChange(wasFailing bool, err error) {
	if err != nil && !wasFailing {
		h.logger.Warn("the lobby has not taken this server's heartbeat; trying again", "error", err)
	} else if err == nil && wasFailing {
		h.logger.Info("the lobby has taken this server's heartbeat")
	}
}

// describe returns a heartbeat without its time and addresses.
func (h *Host) describe(srv *server.Server) message.Heartbeat {
	beat := h.fixed
	beat.Key = hex.EncodeToString(srv.PublicKey().Bytes())
	// The arrivals come first, so that a player who joins in between is counted twice, rather than not at all.
	used := h.seats.Used()
	beat.Arrived = used[:min(len(used), message.MaxArrived)] // the lobby holds the rest until they lapse
	listedAs := map[*server.Room]string{}
	for _, room := range srv.Rooms() {
		described := h.describeRoom(room)
		beat.Rooms = append(beat.Rooms, described)
		listedAs[room] = described.Name
	}
	beat.Saved = h.describeSaved(srv, listedAs)
	beat.Closed = srv.Ready() != nil
	return beat
}

// describeSaved leaves out the unlisted rooms. listedAs has the names of those that have just been described.
func (h *Host) describeSaved(srv *server.Server, listedAs map[*server.Room]string) map[string]int64 {
	return nameSaved(slices.DeleteFunc(gate.SavedRooms(srv), func(saved gate.SavedRoom) bool {
		room, awake := saved.Room.(*server.Room)
		name, described := listedAs[room]
		if awake && !described {
			name = h.describeRoom(room).Name
		}
		return awake && name != saved.Name
	}))
}

// nameSaved returns as many of the first rooms as a heartbeat holds. Those of quick play come after
// all others, since one address can make any number of them. Nobody can ask for a match of the queue again.
func nameSaved(rooms []gate.SavedRoom) map[string]int64 {
	named := map[string]int64{}
	size := 0
	for _, quick := range []bool{false, true} {
		for _, room := range rooms {
			_, twice := named[room.Name]
			if twice || message.ForOneMatch(room.Name) != quick || strings.HasPrefix(room.Name, message.MatchPrefix) {
				continue
			}
			quoted, _ := json.Marshal(room.Name) // a string cannot fail
			size += len(quoted) + len(":1000000000000,")
			if size > message.MaxSavedBytes || len(named) == message.MaxRooms {
				return named
			}
			named[room.Name] = room.Started.UnixMilli()
		}
	}
	return named
}

func (h *Host) describeRoom(room *server.Room) message.Room {
	summary := room.Summary()
	described := message.Room{Name: room.Name(), Players: summary.Players, Bots: summary.Bots, MaxPlayers: summary.MaxPlayers}
	// A client of the server's game could not play in a room of another.
	unlisted := summary.Game != h.fixed.Game || h.config.Unlisted != nil && h.config.Unlisted(room)
	switch {
	case message.NeedsSeat(room.Name()):
	case unlisted:
		// It still counts against the server's rooms, so it is reported as a match that nobody has a seat in.
		described.Name = message.MatchPrefix + room.RunID()
	case h.config.RoomLabels != nil:
		described.Labels = maps.Clone(h.config.RoomLabels(room))
	}
	return described
}
