package admin_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/admin"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/server"
)

func TestMain(m *testing.M) { os.Exit(testkit.RunWithoutLeaks(m)) }

const token = "0123456789abcdef-secret"

type level struct {
	Number uint8  `net:"max=9"`
	Title  string `net:"len=8"`
}

var load = tickahead.NewServerCommand[level]("load")

type order struct {
	player tickahead.PlayerID
	level  level
}

// rig is a running server, and its admin without a socket.
type rig struct {
	testing.TB
	*server.Server
	game    testkit.Game
	handler http.Handler

	log testkit.Log

	mu     sync.Mutex
	orders map[order]bool
}

func newRig(t testing.TB, config admin.Config) *rig { return newRigAt(t, config, testkit.Loopback) }

func newRigAt(t testing.TB, config admin.Config, addr string) *rig {
	return newRigOf(t, config, server.Config{Addr: addr})
}

func newRigOf(t testing.TB, config admin.Config, served server.Config) *rig {
	r := &rig{TB: t, game: testkit.NewGame(), orders: map[order]bool{}}
	step := r.game.Step
	r.game.Uses = append(r.game.Uses, load)
	r.game.Step = func(w *testkit.World, tick *tickahead.Tick[testkit.World, testkit.Input]) {
		for player, l := range load.In(tick) {
			r.mu.Lock()
			r.orders[order{player, l}] = true
			r.mu.Unlock()
		}
		step(w, tick)
	}
	served.Name = "test"
	served.Timeout = time.Minute
	r.Server = testkit.Serve(t, r.game, served)
	config.Logger = r.log.Logger()
	var err error
	r.handler, err = admin.New(r.Server, config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) logged() string { return r.log.String() }

func (r *rig) awaitOrder(want order) {
	r.Helper()
	testkit.Eventually(r, "the command to enter the step", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.orders[want]
	})
}

func (r *rig) join(name, room string) *testkit.Client {
	r.Helper()
	c, err := testkit.Dial(r, r.game, r.Addr().String(), client.Config{Name: name, Room: room})
	if err != nil {
		r.Fatal(err)
	}
	testkit.Play(r, c, testkit.Input{}, "a snapshot", func() bool { return c.Stats().Snapshots > 0 })
	return c
}

func (r *rig) open(name string) *server.Room {
	r.Helper()
	room, err := r.OpenRoom(name, server.RoomConfig{})
	if err != nil {
		r.Fatal(err)
	}
	return room
}

// request is one from this machine. Its line is a method, a target and maybe a body.
func request(line string, headers ...string) *http.Request {
	parts := append(strings.SplitN(line, " ", 3), "")
	req := httptest.NewRequest(parts[0], parts[1], io.Reader(strings.NewReader(parts[2])))
	req.Host = "localhost:24787"
	req.RemoteAddr = "127.0.0.1:50000"
	for _, header := range headers {
		switch key, value, _ := strings.Cut(header, ": "); key {
		case "Host":
			req.Host = value
		case "Peer":
			req.RemoteAddr = value
		default:
			req.Header.Set(key, value)
		}
	}
	return req
}

// want requires a request to get that status, and returns the body.
func (r *rig) want(status int, line string, headers ...string) string {
	r.Helper()
	w := httptest.NewRecorder()
	r.handler.ServeHTTP(w, request(line, headers...))
	if w.Code != status {
		r.Fatalf("%.200s %q gets %d, want %d: %.300s", line, headers, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func get[T any](r *rig, target string) (answer T) {
	r.Helper()
	if err := json.Unmarshal([]byte(r.want(200, "GET "+target)), &answer); err != nil {
		r.Fatal(err)
	}
	return answer
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in:\n%.3000s", part, text)
		}
	}
}
