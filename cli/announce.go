package cli

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/lobby"
	"github.com/tickahead/tickahead/server"
)

// announceFlags are those with which serve announces itself at a lobby.
type announceFlags struct {
	Lobby         string            `placeholder:"URL" help:"Announce this server at that lobby, and take its seats."`
	LobbySecret   string            `placeholder:"TEXT" help:"That lobby's secret."`
	PublicAddress string            `placeholder:"ADDR" help:"Where players reach this server, as host or host:port. The default is the address that the lobby sees, with the port of --listen."`
	PublicWeb     string            `placeholder:"URL" help:"Where browsers reach this server. The default has the host of --public-address."`
	Region        string            `placeholder:"NAME" help:"The server's region, for a lobby's filters."`
	Label         map[string]string `placeholder:"NAME=VALUE" help:"A label for a lobby's filters. It can be repeated."`
	SeatsOnly     bool              `help:"Refuse players who bring no seat from --lobby."`
}

func (f *announceFlags) check() error {
	switch {
	case f.Lobby != "" && f.LobbySecret == "":
		return errors.New("--lobby needs --lobby-secret")
	case f.Lobby == "" && f.SeatsOnly:
		return errors.New("--seats-only needs --lobby")
	}
	return nil
}

func (f *announceFlags) config() lobby.HostConfig {
	return lobby.HostConfig{
		Lobby: f.Lobby, Secret: f.LobbySecret, Address: f.PublicAddress, WebAddress: f.PublicWeb,
		Region: f.Region, Labels: f.Label, SeatsOnly: f.SeatsOnly,
	}
}

// lobbySide makes a server take seats, and adds the lobby's routes for its own rooms to those of its
// web listener, if it has one. It returns nil for a server that has neither those routes nor a lobby.
func (p Program[W, I]) lobbySide(game tickahead.Game[W, I], want *hostOptions, routes *http.ServeMux) (*lobby.Host, error) {
	config := want.lobby
	if p.ConfigureHost != nil {
		if err := p.ConfigureHost(&config); err != nil {
			return nil, err
		}
	}
	// The server's own routes would give seats to those whom its lobby refuses.
	ownRoutes := routes != nil && !config.SeatsOnly
	if config.Lobby == "" && !ownRoutes {
		return nil, nil
	}
	if config.Lobby == "" && config.Unlisted == nil && !gate.AccessOf(&want.server).Open {
		// Nobody has asked for a list, and not everyone may join, so the game's own rooms stay unknown.
		config.Unlisted = func(room *server.Room) bool {
			return room.Name() != "" && !strings.HasPrefix(room.Name(), message.PublicPrefix)
		}
	}
	side, err := lobby.NewHost(game, &want.server, config)
	if err != nil {
		return nil, usageError{err}
	}
	if !ownRoutes {
		return side, nil
	}
	own := lobby.Config{Origins: want.web.Origins, TrustedProxies: want.web.TrustedProxies}
	if p.ConfigureLobby != nil {
		if err := p.ConfigureLobby(&own); err != nil {
			return nil, err
		}
	}
	own.Secret = ""
	own.Store = ""
	own.State = ""
	own.Allocator = nil
	handler, err := side.Routes(own)
	if err != nil {
		return nil, err
	}
	// A game's page may have files of its own under /lobby/.
	for _, path := range []string{message.ServersPath, message.JoinPath, message.QueuePath, message.QueuePath + "/{ticket}", "/lobby/health", "/lobby/openapi.json"} {
		routes.Handle(path, handler)
	}
	return side, nil
}

// announce sends the server's heartbeats until h is released, and so also while it drains.
func (h *host) announce(side *lobby.Host) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	srv := h.Server
	go func() {
		defer close(done)
		side.Run(ctx, srv)
	}()
	release := h.release
	h.release = func() {
		cancel()
		<-done
		release()
	}
}
