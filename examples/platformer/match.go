package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/examples/platformer/rules"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
)

// match is this player's connection, and the server if it runs in this process.
type match struct {
	client *client.Client[rules.World, rules.Input]
	server *server.Server
}

func connect(ctx context.Context, opts options) (*match, error) {
	if len(opts.Name) > rules.MaxName {
		return nil, fmt.Errorf("the name has %d bytes: choose one of at most %d", len(opts.Name), rules.MaxName)
	}
	config := client.Config{
		Name: opts.Name,
		Join: []tickahead.Parcel{rules.Introduce.With(rules.Profile{Name: opts.Name})},
	}
	if opts.Address == "" {
		return host(ctx, opts, config)
	}
	if opts.Listen != "" || opts.Level != 1 {
		return nil, errors.New("--listen and --level are for hosting: leave out either them or the address")
	}
	c, err := client.Dial(ctx, rules.Game, opts.Address, config)
	if err != nil {
		return nil, fmt.Errorf("cannot join %s: %w\n%s", opts.Address, err, advice(err))
	}
	return &match{client: c}, nil
}

func host(ctx context.Context, opts options, config client.Config) (*match, error) {
	game, err := rules.StartingAt(opts.Level)
	if err != nil {
		return nil, err
	}
	addr := server.NoSocket
	if opts.Listen != "" {
		addr = opts.Listen
	}
	srv, err := server.Listen(game, server.Config{Addr: addr, MaxPlayers: rules.MaxHeroes})
	if err != nil {
		return nil, fmt.Errorf("cannot host: %w\ngive a port that is free, as in --listen :24786", err)
	}
	// If the server fails, the client's connection ends, and the window says so.
	go func() { _ = srv.Run(ctx) }()

	c, err := client.Attach(ctx, game, srv.Pipe(), config)
	if err != nil {
		return nil, errors.Join(err, srv.Close())
	}
	return &match{client: c, server: srv}, nil
}

// advice says what to do about a join that failed.
func advice(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		switch refusal.End {
		case stats.ServerFull:
			return "wait for someone to leave, or host your own match by giving no address"
		case stats.WrongGame:
			return "you and the host must run the same version of this game"
		}
	}
	return "check the address, that the host gave --listen, and that its firewall lets that UDP port in"
}

func (m *match) close() {
	_ = m.client.Close()
	if m.server != nil {
		_ = m.server.Close()
	}
}
