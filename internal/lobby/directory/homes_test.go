package directory_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

var town = message.Join{Room: new("town")}

// home is a server that has saved a town, and whose state folder has its own key.
func home(id string, started int64) *message.Heartbeat {
	beat := server(id, 10, 8)
	beat.Key = "key of " + id
	beat.Persists = true
	beat.Saved = map[string]int64{"": started - 1, "town": started}
	return beat
}

// watch restarts the directory, and keeps its notices.
func (r *rig) watch() *[]directory.NoticeKind {
	var kinds []directory.NoticeKind
	r.config.Notify = func(n directory.Notice) { kinds = append(kinds, n.Kind) }
	r.restart()
	r.pass(10 * time.Second)
	return &kinds
}

// skip lets time pass with a heartbeat only at its end.
func (r *rig) skip(d time.Duration) {
	r.now = r.now.Add(d - time.Second)
	r.pass(time.Second)
}

func (r *rig) wantTownAt(id string) {
	r.t.Helper()
	if placed := r.join(town); placed.Server != id {
		r.t.Errorf("the town is on %s, want %s", placed.Server, id)
	}
}

func TestASavedRoomsNameWaitsForAWeek(t *testing.T) {
	r := newRig(t, server("other", 10, 8), home("home", 1000))
	notices := r.watch()
	r.servers = r.servers[:1]
	r.pass(2 * time.Minute)
	r.refuses(town, "", message.Unavailable)
	r.skip(directory.MaxAbsence - 2*time.Minute)
	r.refuses(town, "", message.Unavailable)
	r.pass(time.Second)
	r.wantTownAt("other")
	if !slices.Equal(*notices, []directory.NoticeKind{directory.Away, directory.Overdue}) || r.Server("home") != nil {
		t.Errorf("the notices are %v, and the server is %v", *notices, r.Server("home"))
	}
}

func TestNoRequestOpensASavedRoomElsewhereByAccident(t *testing.T) {
	saved := home("home", 1000)
	saved.Locked = true
	saved.Region = "eu"
	other := server("other", 10, 8)
	other.Version = "2"
	other.Build = "b"
	other.Region = "us"
	other.Labels = map[string]string{"map": "ice"}
	r := newRig(t, saved, other)
	r.pass(10 * time.Second)
	for _, filter := range []message.Filter{{Version: new("2")}, {Build: "b"}, {Locked: new(false)}, {Labels: other.Labels}} {
		r.refuses(message.Join{Room: town.Room, Filter: filter}, "", message.NoServer)
	}
	// A client avoids a server that has not answered, as in the seconds after a crash.
	if placed := r.join(message.Join{Room: town.Room, Avoid: []string{"home"}}); placed.Server != "home" {
		t.Errorf("the town is on %s", placed.Server)
	}
	for _, filter := range []message.Filter{{Region: "us"}, {Server: "other"}} {
		if placed := r.join(message.Join{Room: town.Room, Filter: filter}); placed.Server != "other" {
			t.Errorf("%+v leads to %s", filter, placed.Server)
		}
	}
	r.wantTownAt("home")
}

func TestOnlyARunOfTheSameStateFolderEndsTheWait(t *testing.T) {
	for name, c := range map[string]struct {
		change func(next *message.Heartbeat)
		ends   bool
	}{
		"as it was":                  {func(*message.Heartbeat) {}, true},
		"at a new address":           {func(next *message.Heartbeat) { next.Address = "moved:1" }, true},
		"with a new default room":    {func(next *message.Heartbeat) { next.Saved[""] = 5000 }, true},
		"with an empty state folder": {func(next *message.Heartbeat) { next.Key, next.Saved[""] = "new", 5000 }, false},
		"another with the same key":  {func(next *message.Heartbeat) { next.Address, next.Saved[""] = "twin:1", 5000 }, false},
		"without persisting":         {func(next *message.Heartbeat) { next.Persists, next.Saved = false, nil }, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, home("home", 1000))
			next := home("home", 1000)
			next.ID = "next"
			delete(next.Saved, "town")
			c.change(next)
			r.servers[0] = next
			r.pass(2 * time.Minute)
			if c.ends {
				r.wantTownAt("next")
			} else {
				r.refuses(town, "", message.Unavailable)
			}
		})
	}
}

func TestAnOlderRoomIsWaitedForButOneThatHasMovedIsNot(t *testing.T) {
	r := newRig(t, home("newer", 2000), home("older", 1000))
	notices := r.watch()
	r.servers = r.servers[:1]
	r.pass(30 * time.Second)
	r.refuses(town, "", message.Unavailable)
	r.servers[0].Saved = map[string]int64{"town": 1000} // its save has been copied there
	r.pass(time.Second)
	r.wantTownAt("newer")
	if !slices.Equal(*notices, []directory.NoticeKind{directory.Contested}) {
		t.Errorf("the notices are %v", *notices)
	}
}

func TestAReminderTellsANewDirectoryOfAServerThatIsDown(t *testing.T) {
	r := newRig(t, server("other", 10, 8), home("home", 1000))
	r.TakeFacts()
	r.Remind(r.now, "home")
	if facts := r.TakeFacts(); len(facts) > 0 {
		t.Errorf("a server that is up has the reminders %v", facts)
	}
	r.servers = r.servers[:1]
	r.skip(time.Hour)
	r.TakeFacts()
	r.Remind(r.now, "home")
	entry, _ := json.Marshal(r.TakeFacts())
	var facts []directory.Fact
	if err := json.Unmarshal(entry, &facts); err != nil || len(facts) != 1 {
		t.Fatalf("%s: %v", entry, err)
	}
	r.restart()
	r.Apply(facts[0])
	r.pass(10 * time.Second)
	r.refuses(town, "", message.Unavailable)

	r.servers = append(r.servers, home("home", 1000))
	r.pass(time.Second)
	r.Apply(facts[0])
	r.wantTownAt("home")
}

func TestOnlySoManyServersAndRoomsAreWaitedFor(t *testing.T) {
	for _, c := range []struct{ servers, rooms int }{{directory.MaxAwayServers, 1}, {100, directory.MaxAwayRooms / 100}} {
		r := newRig(t)
		r.config.Invite = func(string, string) string { return "" }
		notices := r.watch()
		saved := map[string]int64{}
		for i := range c.rooms {
			saved[fmt.Sprint(i)] = 1
		}
		visit := func(id string, saved map[string]int64) {
			beat := home(id, 0)
			beat.Saved = saved
			r.now = r.now.Add(time.Millisecond)
			if err := r.announce(beat); err != nil {
				t.Fatal(err)
			}
		}
		for i := range c.servers {
			visit(fmt.Sprint(i), saved)
		}
		r.skip(2 * time.Minute)
		if away := r.Counts(r.now).Away; away != c.servers {
			t.Errorf("at the limit %d of %d are waited for", away, c.servers)
		}
		visit("last", map[string]int64{"town": 1})
		r.skip(2 * time.Minute)
		if away := r.Counts(r.now).Away; away != c.servers || r.Server("0") != nil || !slices.Contains(*notices, directory.CrowdedOut) {
			t.Errorf("past the limit %d are waited for, want the last %d", away, c.servers)
		}
	}
}

func TestAServerWithOnlyRoomsOfQuickPlayIsWaitedForNoLongerThanAMinute(t *testing.T) {
	beat := home("home", 1000)
	beat.Saved = map[string]int64{"": 1, message.PublicPrefix + "1": 2}
	r := newRig(t, beat)
	notices := r.watch()
	r.servers = nil
	invite := message.Join{Invite: r.config.Invite(beat.Address, message.PublicPrefix+"1")}
	r.pass(time.Minute)
	r.refuses(invite, "", message.Unavailable)
	r.pass(time.Second)
	r.refuses(invite, "", message.NoRoom)
	if len(*notices) > 0 || len(r.Homes()) > 0 {
		t.Errorf("the notices are %v, and the homes %v", *notices, r.Homes())
	}
}
