package lobby_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/lobby"
)

const joinTown = `{"game": "walk", "room": "town"}`

// saving is a pretended server that persists, with a town that is open and a cellar that sleeps.
func saving(id string) message.Heartbeat {
	beat := pretended(id)
	beat.Persists = true
	beat.Rooms = append(beat.Rooms, message.Room{Name: "town", Players: 1, MaxPlayers: 8})
	beat.Saved = map[string]int64{"town": 1000, "cellar": 1000}
	return beat
}

func (l rig) hear(beat message.Heartbeat) {
	time.Sleep(time.Millisecond)
	beat.TimeMs = time.Now().UnixMilli()
	must(0, l.List(beat))
}

func TestALobbyThatHasJustStartedSaysToAskAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLobby(t, lobby.Config{})
		wantRetry := func(want bool) {
			t.Helper()
			for _, a := range []answer{l.join(quickPlay), l.join(`{"invite": "AAAAAAAA"}`), l.queue(quickPlay)} {
				if a.status != 404 || (a.header.Get("Retry-After") != "") != want {
					t.Errorf("%d %s has the headers %v", a.status, a.body, a.header)
				}
			}
		}
		wantRetry(true)
		time.Sleep(6900 * time.Millisecond)
		wantRetry(true)
		time.Sleep(100 * time.Millisecond)
		wantRetry(false)
	})
}

func TestALobbyThatHasJustStartedOpensNoRoomThatMayBeSavedElsewhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLobby(t, lobby.Config{})
		first := pretended("first")
		first.Persists = true
		l.hear(first)
		l.join(quickPlay).seats()
		l.join(joinTown).fails(message.Unavailable, "just started")
		time.Sleep(5 * time.Second)
		l.hear(saving("home"))
		if seats := l.join(joinTown).seats(); seats.Server != "home" {
			t.Errorf("the town is on %s", seats.Server)
		}
		time.Sleep(2 * time.Second)
		l.join(`{"game": "walk", "room": "village"}`).seats()
	})
}

func TestASavedRoomWaitsForItsServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLobby(t, lobby.Config{})
		l.keepListed(pretended("other"))
		time.Sleep(10 * time.Second)
		home := saving("home")
		joins := []string{
			joinTown, `{"game": "walk", "room": "cellar"}`,
			`{"invite": "` + keys.Invite(home.Address, "town") + `"}`, `{"invite": "` + keys.Invite(home.Address, "cellar") + `"}`,
		}
		wantWait := func() {
			t.Helper()
			for _, body := range joins {
				l.join(body).fails(message.Unavailable, "restarting")
			}
		}
		l.hear(home)
		stopped := home
		stopped.Closed = true
		stopped.Rooms = nil
		l.hear(stopped)
		wantWait()
		l.join(`{"game": "walk", "room": "village"}`).seats()

		home.ID = "home again"
		l.hear(home)
		for _, body := range joins {
			if seats := l.join(body).seats(); seats.Server != home.ID {
				t.Errorf("%s leads to %s", body, seats.Server)
			}
		}

		time.Sleep(59 * time.Second) // it has crashed
		wantWait()
		time.Sleep(time.Minute)
		wantWait()
	})
}
