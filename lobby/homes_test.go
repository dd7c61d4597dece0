package lobby_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/internal/test/valkey"
	"github.com/tickahead/tickahead/lobby"
	"github.com/tickahead/tickahead/server"
)

func (l rig) wantTownAt(id string) {
	l.t.Helper()
	if seats := l.join(joinTown).seats(); seats.Server != id {
		l.t.Errorf("the town is on %s, want %s", seats.Server, id)
	}
}

func (l rig) wantMetric(line string) {
	l.t.Helper()
	if _, body := rawRequest(l.Metrics(), "GET /metrics", ""); !strings.Contains(string(body), "\ntickahead_lobby_"+line+"\n") {
		l.t.Errorf("the metrics lack %q", line)
	}
}

func TestASavedRoomWaitsThroughARestartOfTheLobbyUntilItsServerIsRetired(t *testing.T) {
	config := lobby.Config{State: filepath.Join(t.TempDir(), "state")}
	crashed := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		var log testkit.Log
		config.Logger = log.Logger()
		start := func(config lobby.Config) rig {
			l := newLobby(t, config)
			l.keepListed(pretended("other"))
			time.Sleep(10 * time.Second)
			return l
		}
		l := start(config)
		l.hear(saving("home"))
		time.Sleep(15 * time.Second)
		must(0, os.CopyFS(crashed, os.DirFS(config.State)))
		late := saving("late")
		late.Rooms = nil
		late.Saved = map[string]int64{"shed": 1}
		l.hear(late)
		l.Close()

		time.Sleep(time.Hour)
		l = start(config)
		l.join(joinTown).fails(message.Unavailable, "is down")
		l.join(`{"game": "walk", "room": "shed"}`).fails(message.Unavailable, "is down")
		l.join(`{"invite": "`+keys.Invite("home.invalid:1", "cellar")+`"}`).fails(message.Unavailable, "is down")
		l.join(`{"game": "walk", "room": "village"}`).seats()
		l.wantMetric("away_servers 2")
		if log.Count(`retired" id=home address=home.invalid:1`) != 1 {
			t.Errorf("the log is:\n%s", &log)
		}
		l.Close()
		start(lobby.Config{State: crashed}).join(joinTown).fails(message.Unavailable, "is down")

		config.Retired = []string{"home", "late"}
		l = start(config)
		l.wantTownAt("other")
		l.wantMetric("away_servers 0")
		l.Close()
		config.Retired = nil
		start(config).wantTownAt("other")
	})
}

func TestTheOlderOfTwoRoomsOfOneNameGetsEveryJoinAndTheLobbySaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log testkit.Log
		l := newLobby(t, lobby.Config{Logger: log.Logger()})
		accident := saving("accident")
		accident.Rooms[1].Players = 5
		accident.Saved = map[string]int64{"town": 2000}
		l.keepListed(accident)
		l.keepListed(saving("real"))
		for range 7 {
			l.wantTownAt("real")
		}
		l.join(joinTown).fails(message.Full, "")
		if seats := l.join(`{"game": "walk", "room": "town", "server": "accident"}`).seats(); seats.Server != "accident" {
			t.Errorf("the newer room, asked for by its server, is on %s", seats.Server)
		}
		l.wantMetric("contested_joins_total 8")
		time.Sleep(time.Minute)
		if log.Count("room=town older=real.invalid:1") != 1 || log.Count("newer=accident.invalid:1") != 1 || log.Count("no state folder") != 1 {
			t.Errorf("the log is:\n%s", &log)
		}
	})
}

// storedHomes is as this release writes it, and must never change.
const storedHomes = `{"format":1,"servers":[{"id":"home","game":"walk","region":"eu","address":"home.invalid:1",` +
	`"key":"abababababababababababababababababababababababababababababababab","heard":"1999-12-31T00:00:00Z","rooms":{"":500,"town":1000}}]}`

func stateWith(t *testing.T, text string) (dir, file string) {
	dir = t.TempDir()
	file = filepath.Join(dir, "saved-rooms.json")
	must(0, os.WriteFile(file, []byte(text), 0o600))
	return dir, file
}

func TestALobbysStoredRoomsOpenWhole(t *testing.T) {
	for _, text := range []string{storedHomes, "\ufeff" + storedHomes + "\r\n"} {
		dir, file := stateWith(t, text)
		synctest.Test(t, func(t *testing.T) {
			l := newLobby(t, lobby.Config{State: dir})
			l.join(`{"game": "walk", "region": "eu", "room": "town"}`).fails(message.Unavailable, "is down")
			l.Close()
		})
		if written := must(os.ReadFile(file)); string(written) != storedHomes {
			t.Errorf("it is written as %s", written)
		}
	}
	for text, cause := range map[string]string{
		"":               "JSON",
		storedHomes[:99]: "JSON",
		strings.Replace(storedHomes, `"format":1`, `"format":2`, 1): "format is 2",
		strings.Replace(storedHomes, "town", `to\nwn`, 1):           "servers[0]: a saved room's name",
	} {
		dir, _ := stateWith(t, text)
		if _, err := lobby.New(lobby.Config{Secret: secret, State: dir}); err == nil || !strings.Contains(err.Error(), "saved-rooms.json") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestALobbyLearnsThroughTheStoreOfAServerThatIsDown(t *testing.T) {
	t.Parallel()
	store := valkey.Start(t).URL
	dir, _ := stateWith(t, strings.Replace(storedHomes, "1999-12-31T00:00:00Z", time.Now().Add(-time.Hour).Format(time.RFC3339), 1))
	newLobby(t, lobby.Config{Store: store, State: dir})
	fresh := newLobby(t, lobby.Config{Store: store})
	testkit.Eventually(t, "the town to wait for its server", func() bool { return strings.Contains(fresh.join(joinTown).body, "is down") })
}

func TestARealServersSavedRoomWaitsForItAndAnUnlistedOneIsNotNamed(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	l := newLobby(t, lobby.Config{State: state})
	config := server.Config{State: t.TempDir(), Persist: true, NewRoom: func(context.Context, string) (server.RoomConfig, error) {
		return server.RoomConfig{CloseWhenEmpty: time.Hour}, nil
	}}
	side := lobby.HostConfig{Lobby: listen(t, l), Unlisted: func(room *server.Room) bool { return room.Name() == "secret" }}
	first := testkit.Serve(t, testkit.NewGame(), config)
	must(first.OpenRoom("secret", server.RoomConfig{}))
	must(first.OpenRoom("town", server.RoomConfig{}))
	testkit.Eventually(t, "the server to run", func() bool { return first.Health() == nil })
	must(0, first.Close())

	h := host(t, testkit.NewGame(), config, side)
	l.awaitServers(1)
	must(0, h.Close())
	h.stop()
	l.awaitServers(0)
	l.join(joinTown).fails(message.Unavailable, "is down")

	// It comes back on another port.
	h = host(t, testkit.NewGame(), config, side)
	l.awaitServers(1)
	if seats := l.join(joinTown).seats(); seats.Address != h.Addr().String() {
		t.Errorf("the town is at %s, want %s", seats.Address, h.Addr())
	}
	l.Close()
	if kept := string(must(os.ReadFile(filepath.Join(state, "saved-rooms.json")))); !strings.Contains(kept, `"town"`) || strings.Contains(kept, "secret") {
		t.Errorf("the lobby keeps %s", kept)
	}
}

func TestAServerThatDrainsOrStopsStillSaysWhichRoomsItHasSaved(t *testing.T) {
	t.Parallel()
	l := newLobby(t, lobby.Config{})
	config := onDemand(10, 8)
	config.State = t.TempDir()
	config.Persist = true
	h := host(t, testkit.NewGame(), config, lobby.HostConfig{Lobby: listen(t, l), Unlisted: func(room *server.Room) bool { return room.Name() == "secret" }})
	town := must(h.OpenRoom("town", server.RoomConfig{}))
	<-must(h.OpenRoom("cellar", server.RoomConfig{CloseWhenEmpty: time.Millisecond})).Done()
	must(0, h.Drain(t.Context()))
	isHeld := func(name string) bool {
		return strings.Contains(l.join(`{"game": "walk", "room": "`+name+`"}`).body, "is down")
	}
	testkit.Eventually(t, "the names to wait", func() bool { return isHeld("town") && isHeld("cellar") })
	must(0, town.Close(""))
	testkit.Eventually(t, "a closed room's name to be free", func() bool { return !isHeld("town") })

	// No heartbeat but the last need come after these.
	must(0, h.DiscardRoom("cellar"))
	must(h.OpenRoom("shed", server.RoomConfig{}))
	must(h.OpenRoom("secret", server.RoomConfig{}))
	must(0, h.Close())
	h.stop()
	testkit.Eventually(t, "the last heartbeat", func() bool { return isHeld("shed") && !isHeld("cellar") })
	if isHeld("secret") {
		t.Error("the lobby has been told the name of an unlisted room")
	}
}

func TestASecondLobbyLeavesTheNotesInAStateFolderAlone(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		var log testkit.Log
		first := newLobby(t, lobby.Config{State: state})
		second := newLobby(t, lobby.Config{State: state, Logger: log.Logger()})
		first.hear(saving("home"))
		time.Sleep(50 * time.Second)
		second.Close()
		if _, err := os.Stat(filepath.Join(state, "saved-rooms.json")); err != nil || log.Count("another lobby") != 1 {
			t.Errorf("the file gives %v, and the log is:\n%s", err, &log)
		}
	})
}

func FuzzSavedRoomsFile(f *testing.F) {
	f.Add([]byte(storedHomes))
	f.Fuzz(func(t *testing.T, data []byte) {
		synctest.Test(t, func(t *testing.T) {
			homes, err := lobby.ParseHomes(data)
			if err != nil {
				return
			}
			dir, _ := stateWith(t, string(data))
			for range 2 { // the second reads what the first has written
				l := newLobby(t, lobby.Config{State: dir})
				for _, home := range homes {
					for name := range home.Saved {
						l.join(string(must(json.Marshal(message.Join{Filter: message.Filter{Game: home.Game}, Room: &name}))))
					}
				}
				l.Close()
			}
		})
	})
}
