package build_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/internal/test/zoo"
	"github.com/tickahead/tickahead/lobby"
	"github.com/tickahead/tickahead/server"
)

// lobbyURL returns that of a lobby with one server, whose name is Friday. It can open more rooms.
func lobbyURL(t *testing.T) string {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	config := server.Config{Addr: testkit.Loopback, Name: "Friday", Logger: slog.New(slog.DiscardHandler)}
	config.NewRoom = func(context.Context, string) (server.RoomConfig, error) { return server.RoomConfig{}, nil }
	host, err := lobby.NewHost(zoo.Game, &config, lobby.HostConfig{})
	check(err)
	routes, err := host.Routes(lobby.Config{})
	check(err)
	srv, err := server.Listen(zoo.Game, config)
	check(err)
	testkit.Start(context.Background(), t, srv)
	var heartbeats sync.WaitGroup
	heartbeats.Go(func() { host.Run(t.Context(), srv) })
	listener := httptest.NewServer(routes)
	t.Cleanup(func() {
		listener.Close()
		heartbeats.Wait()
		check(srv.Close())
	})
	return listener.URL
}
