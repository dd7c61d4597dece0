// Package lobby lets players find a game. A [Lobby] is an http.Handler that lists servers, and
// gives out seats in their rooms: at once, by an invite code, or through a queue that makes teams.
// A [Host] is a server's side of it.
//
//	l, err := lobby.New(lobby.Config{Secret: secret})
//	defer l.Close()
//	http.Handle("/lobby/", l)
package lobby

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"sync"

	"github.com/tickahead/tickahead/agones"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/replica"
	"github.com/tickahead/tickahead/internal/lobby/seat"
	"github.com/tickahead/tickahead/internal/lobby/store"
)

// Config sets up a lobby. Only Secret is needed.
type Config struct {
	// Secret is shared with the servers, and with other lobbies of the same Store. It has 16 to 256
	// characters. Heartbeats are proved with it and seats are signed with it, and it is never sent.
	Secret string
	// Store is the redis:// or rediss:// URL of a Valkey or Redis that several lobbies share. The default is memory.
	Store string
	// State is a folder in which the lobby notes which servers have saved which rooms. A room's name then waits
	// for a server that is down, even through a restart of the lobby. It is made if need be. The default keeps nothing.
	State string
	// Retired has the IDs of servers that have gone for good, as the log gives them. The names
	// of their saved rooms are free at once, and not only after a week.
	Retired []string
	// Allocator, if set, is asked before any server of an Agones fleet is given its first players.
	Allocator *agones.Allocator

	// Login, if set, says who has made a request for seats. It must not read the body. The text of
	// a server.Refusal is told to the client; any other error is only logged. By default all are guests.
	Login func(r *http.Request) (Identity, error)
	// Modes are the queue's, by name. By default a name such as "2v2" or "1v1v1" gives
	// the teams, and any other name is one against one.
	Modes map[string]Mode
	// Matcher makes the queue's matches. The default is [ByRating].
	Matcher Matcher

	// Origins are the pages that may use the lobby besides its own, such as "https://example.com". "*" is every page.
	Origins []string
	// TrustedProxies are the reverse proxies in front of the lobby. Each must append its peer's address
	// to X-Forwarded-For, which then gives the address of a player, or of a server that names none.
	TrustedProxies []netip.Prefix
	// RequestsPerMinute is how many one IPv4 address or IPv6 /64 may make, all at once if it likes. The default is 1,200.
	RequestsPerMinute int
	// LimitLoopback puts the limits on an address on loopback too.
	LimitLoopback bool
	// Logger is told of servers that come and go, and of failures. The default is slog's.
	Logger *slog.Logger
}

// Lobby serves the routes under /lobby/. It is safe for concurrent use.
//
// A request passes the guard, is decoded and checked on its own goroutine, and is then decided by the
// replica, which owns all state and shares it through the store. Its seats are signed back on its own
// goroutine. The matchmaker's goroutine takes the queue's tickets four times a second, and seats their matches.
// One more goroutine keeps what no heartbeat can rebuild: see keepHomes.
type Lobby struct {
	config  Config
	keys    *seat.Keys
	logger  *slog.Logger
	guard   *guard
	modes   modes
	routes  *http.ServeMux
	replica *replica.Replica
	fleet   fleet
	metrics *metrics
	probes  probes

	// stopping ends at Close.
	stopping context.Context
	stop     func()
	running  sync.WaitGroup
}

// New returns a lobby that runs until Close. It does not wait for the store: while
// that cannot be reached, requests fail with the status 503.
func New(config Config) (*Lobby, error) {
	l, err := newLobby(config, true)
	if err != nil {
		return nil, fmt.Errorf("lobby: %w", err)
	}
	l.start()
	l.running.Go(l.keepHomes)
	return l, nil
}

// newLobby starts no goroutine. Without takesHeartbeats the lobby has no route for them.
func newLobby(config Config, takesHeartbeats bool) (l *Lobby, err error) {
	l = &Lobby{
		config: config, logger: cmp.Or(config.Logger, slog.Default()), metrics: newMetrics(),
		fleet: fleet{turn: make(chan struct{}, 1)},
	}
	l.keys, err = seat.NewKeys(config.Secret)
	if err != nil {
		return nil, err
	}
	l.guard, err = newGuard(config)
	if err != nil {
		return nil, err
	}
	l.modes, err = newModes(config.Modes)
	if err != nil {
		return nil, err
	}
	homes, err := readHomes(config.State, maxHomesBytes)
	if err != nil {
		return nil, err
	}
	shared := store.NewMemory(directory.FactLife).Open()
	if config.Store != "" {
		shared, err = store.OpenValkey(config.Store, storeFormat+l.keys.Name(), directory.FactLife)
		if err != nil {
			return nil, err
		}
	}
	l.replica = replica.New(shared, directory.Config{
		NewID: newID, Invite: l.keys.Invite, Allocates: config.Allocator != nil, OneServer: !takesHeartbeats,
		Retired: slices.Clone(config.Retired), Notify: l.notice,
	}, l.logger, homes...)
	l.routes = l.newRoutes(takesHeartbeats)
	l.stopping, l.stop = context.WithCancel(context.Background())
	return l, nil
}

// storeFormat is part of the log's name. Raise it when an older lobby would misread the facts.
const storeFormat = "1-"

// newID returns 80 random bits.
func newID() string { return rand.Text()[:16] }

func (l *Lobby) start() {
	l.running.Go(func() { l.replica.Run(l.stopping) })
	l.running.Go(l.makeMatches)
}

// Close answers the requests that wait in the queue, so that they can go on through another lobby,
// and refuses later ones. Call it before http.Server.Shutdown, which would wait for them.
func (l *Lobby) Close() {
	l.stop()
	l.running.Wait()
}
