package server_test

import (
	"context"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/sim/record"
	"github.com/tickahead/tickahead/server"
)

// The files in storedRooms never change. A server of the guest book left them as it crashed. Its default
// room had one guest, whose event had been handled. "Cellar" was asleep, after two visits from 192.0.2.7.
const (
	storedRooms   = "testdata/state/rooms"
	storedHandled = "room--e3b0c44298fc1c149afbf4c8996fb924.handled"
)

type guestBook struct {
	Guests []tickahead.PlayerID `net:"len=8"`
}

var signed = tickahead.NewServerEvent[tickahead.PlayerID]("signed")

var guestBookGame = tickahead.Game[guestBook, struct{}]{
	Name: "guest book", Uses: tickahead.Uses{signed},
	Step: func(w *guestBook, t *tickahead.Tick[guestBook, struct{}]) {
		for p := range t.Joined() {
			w.Guests = append(w.Guests, p)
			signed.Emit(t, p)
		}
	},
}

func TestStoredRoomsOpenWhole(t *testing.T) {
	for _, c := range []struct {
		name, remove string
		wantHandled  []tickahead.PlayerID
	}{
		{name: "as they were left"},
		{"without the count of handled events", storedHandled, []tickahead.PlayerID{1}},
	} {
		state := t.TempDir()
		succeed(t, os.CopyFS(filepath.Join(state, "rooms"), os.DirFS(storedRooms)))
		if c.remove != "" {
			succeed(t, os.Remove(filepath.Join(state, "rooms", c.remove)))
		}
		synctest.Test(t, func(t *testing.T) {
			var handled []tickahead.PlayerID
			srv, err := server.Listen(guestBookGame, server.Config{
				Addr: server.NoSocket, Persist: true, State: state,
				Handlers: []server.Handler{server.On(signed, func(p tickahead.PlayerID) { handled = append(handled, p) })},
			})
			succeed(t, err)
			go func() { _ = srv.Run(context.Background()) }()
			time.Sleep(time.Second)
			if asleep := srv.SleepingRooms(); len(asleep) != 1 || asleep[0].Name != "Cellar" {
				t.Errorf("%s, the sleepers are %v", c.name, asleep)
			}
			cellar, err := srv.OpenRoom("Cellar", server.RoomConfig{})
			succeed(t, err)
			time.Sleep(time.Second)
			wantGuests(t, srv.Room(""), 1)
			wantGuests(t, cellar, 1, 2)
			succeed(t, srv.Close())
			if !slices.Equal(handled, c.wantHandled) {
				t.Errorf("%s, the events of %v were handled", c.name, handled)
			}
		})
	}
}

func wantGuests(t *testing.T, room *server.Room, want ...tickahead.PlayerID) {
	t.Helper()
	var book guestBook
	if _, err := room.FinalWorld(&book); err != nil || !slices.Equal(book.Guests, want) {
		t.Errorf("room %q has the guests %v: %v", room.Name(), book.Guests, err)
	}
}

func TestAStoredSleeperKeepsItsAgeAndItsOpener(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(storedRooms, "*.asleep.save"))
	if len(paths) != 1 {
		t.Fatalf("the sleepers are %q", paths)
	}
	file, err := os.Open(paths[0])
	succeed(t, err)
	defer func() { _ = file.Close() }()
	header, err := record.HeaderOfSave(file)
	succeed(t, err)
	if header.Opener != netip.MustParsePrefix("192.0.2.7/32") || header.Started.UTC().Format(time.DateOnly) != "2000-01-01" {
		t.Errorf("it was opened by %v at %v", header.Opener, header.Started)
	}
}
