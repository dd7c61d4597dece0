package lobby

import (
	"context"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

// List lists a server without a probe, for tests that have no sockets.
func (l *Lobby) List(beat message.Heartbeat) error {
	return l.announce(directory.Server{Heartbeat: beat})
}

// PlaceWhile places a request that needs one more server of the fleet for as long as crowded says so.
func (l *Lobby) PlaceWhile(ctx context.Context, from message.Fleet, crowded func() bool) error {
	return l.place(ctx, func(*directory.Directory, clock.Instant) error {
		if !crowded() {
			return nil
		}
		return &directory.NeedsServer{Fleet: from}
	})
}

// Routes returns each method and path that the handler serves.
func (l *Lobby) Routes() (routes []string) {
	for _, route := range l.routeList() {
		routes = append(routes, route.method+" "+route.path)
	}
	return routes
}

var (
	OpenAPI  = openAPI
	Statuses = statuses
	Decode   = decode
	Locate   = locate
)

var NameSaved = nameSaved

var ParseHomes = parseHomes
