package lobby_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/lobby"
	"github.com/tickahead/tickahead/server"
)

func TestAnInviteOrANameLeadsToTheServerWhereItsRoomSleeps(t *testing.T) {
	l := newLobby(t, lobby.Config{})
	const private = message.PrivatePrefix + "1"
	busy := pretended("busy")
	busy.Rooms[0].Players = 7
	busy.Saved = map[string]int64{"town": 1, private: 1}
	full := pretended("full")
	full.MaxRooms = 1
	full.Saved = map[string]int64{"cellar": 1}
	for _, beat := range []message.Heartbeat{pretended("idle"), busy, full} {
		l.keepListed(beat)
	}
	for body, want := range map[string]string{
		`{"game": "walk", "room": "town"}`:                         "town at busy",
		`{"game": "walk", "room": "village"}`:                      "village at idle",
		`{"invite": "` + keys.Invite(busy.Address, private) + `"}`: private + " at busy",
	} {
		if seats := l.join(body).seats(); !strings.HasPrefix(seats.Room+" at "+seats.Address, want) {
			t.Errorf("%s leads to %s at %s, want %s", body, seats.Room, seats.Address, want)
		}
	}
	// Another server must not open an empty world under its name.
	l.join(`{"game": "walk", "room": "cellar"}`).fails(message.Full, "")

	full.Saved = nil
	full.TimeMs = time.Now().UnixMilli() + 1000
	must(0, l.List(full))
	l.join(`{"invite": "`+keys.Invite(full.Address, "cellar")+`"}`).fails(message.NoRoom, "")
}

func TestAnInviteWakesARealRoom(t *testing.T) {
	t.Parallel()
	const private = message.PrivatePrefix + "1"
	config := server.Config{State: t.TempDir(), Persist: true, NewRoom: func(context.Context, string) (server.RoomConfig, error) {
		return server.RoomConfig{}, nil
	}}
	l := newLobby(t, lobby.Config{})
	h := host(t, testkit.NewGame(), config, lobby.HostConfig{Lobby: listen(t, l)})
	<-must(h.OpenRoom(private, server.RoomConfig{CloseWhenEmpty: time.Millisecond})).Done()
	l.awaitServers(1)
	var made answer
	testkit.Eventually(t, "the invite to be known", func() bool {
		made = l.join(`{"invite": "` + keys.Invite(h.Addr().String(), private) + `"}`)
		return made.status == 200
	})
	sit(t, made.seats())
	if h.Room(private) == nil || len(h.SleepingRooms()) > 0 {
		t.Errorf("%v still sleep", h.SleepingRooms())
	}
}

func TestAHeartbeatNamesTheSavedRoomsThatFit(t *testing.T) {
	rooms := func(count int, format string) (list []gate.SavedRoom) {
		for i := range count {
			list = append(list, gate.SavedRoom{Name: fmt.Sprintf(format, i), Started: time.UnixMilli(7)})
		}
		return list
	}
	for _, c := range []struct {
		saved []gate.SavedRoom
		want  int
		with  string
	}{
		{rooms(11_024, message.PrivatePrefix+"%016d"), 11_024, message.PrivatePrefix + "0000000000000000"},
		{rooms(message.MaxRooms+1, "%d"), message.MaxRooms, "0"},
		{rooms(6000, "%0111d"), 5120, strings.Repeat("0", 111)},
		{append(rooms(6000, message.PublicPrefix+"%0105d"), rooms(1, "town %d")...), 5120, "town 0"},
		{append(rooms(3, message.MatchPrefix+"%d"), rooms(1, "town %d")...), 1, "town 0"},
	} {
		beat := pretended("a")
		beat.Saved = lobby.NameSaved(c.saved)
		if len(beat.Saved) != c.want || beat.Saved[c.with] != 7 || beat.Check() != nil {
			t.Errorf("of %d like %q it names %d: %v", len(c.saved), c.saved[0].Name, len(beat.Saved), beat.Check())
		}
	}
	beat := pretended("a")
	beat.Saved = lobby.NameSaved(rooms(message.MaxRooms, "%d"))
	beat.Saved["one more"] = 7
	if beat.Check() == nil {
		t.Error("a heartbeat can have too many")
	}
}
