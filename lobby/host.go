package lobby

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/agones"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/core/servercore"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/lobby/seat"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/server"
)

// HostConfig sets up a server's side of a lobby. The zero value is for a server with only [Host.Routes].
type HostConfig struct {
	// Lobby is the http or https URL to announce the server at, and Secret is that lobby's.
	Lobby, Secret string
	// Address is where players reach the server, as host:port. Either part can be left out. The
	// default host is the one that the heartbeats come from, and the default port is the server's own.
	Address string
	// WebAddress is the URL at which browsers reach the server's web.Listener. The default has the host of Address.
	WebAddress string
	// Fleet, if set, gives the defaults of both, and lets a lobby with an Allocator allocate the server.
	Fleet *agones.Sidecar

	// Region and Labels are for filters. There can be up to 16 labels, and each text can be up to 128 bytes.
	Region string
	Labels map[string]string
	// RoomLabels, if set, gives a room labels of its own, such as its map. It is called about once a second.
	RoomLabels func(room *server.Room) map[string]string
	// Unlisted, if set, picks rooms that the lobby must neither name nor fill. It is called as RoomLabels is.
	Unlisted func(room *server.Room) bool
	// RoomSize is the MaxPlayers of the rooms that the server's NewRoom opens. The default is that of its default room.
	RoomSize int

	// SeatsOnly refuses clients that bring no seat. By default only private rooms and matches need one.
	SeatsOnly bool
	// Seated, if set, returns server commands for a player who has a seat, as an Admission has them. That is
	// how the step learns the teams. It runs as Admit does, after that has let the player in, but not for
	// a reconnect. The request's Seat is never nil.
	Seated func(server.Request) []tickahead.Parcel
}

// Host is a server's side of a lobby.
//
// NewHost changes the server's config so that it takes seats, and so comes before server.Listen.
// Routes, if it is wanted, comes next. Run then sends heartbeats for as long as the server runs.
type Host struct {
	config HostConfig
	keys   *seat.Keys
	seats  *seat.Checker
	logger *slog.Logger
	// fixed is the part of a heartbeat that never changes.
	fixed message.Heartbeat
	web   webListener // nil if the server has none
	// own is nil unless Routes has been called. ownReady is closed once it has had a heartbeat.
	own      *Lobby
	ownReady chan struct{}
}

// webListener is what a heartbeat needs of a web.Listener.
type webListener interface {
	URL() string
	CertificateHashes() ([][sha256.Size]byte, error)
}

// NewHost makes the server of that config take seats, beside all its own checks. Call it once the config is otherwise complete.
func NewHost[W, I any](game tickahead.Game[W, I], of *server.Config, config HostConfig) (*Host, error) {
	bound, err := bind.New(game)
	if err != nil {
		return nil, err
	}
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("lobby: %w", err)
	}
	h := &Host{config: config, logger: cmp.Or(of.Logger, slog.Default()), fixed: fixedPart(bound, of, config), ownReady: make(chan struct{})}
	h.config.Secret = cmp.Or(config.Secret, rand.Text())
	h.keys, err = seat.NewKeys(h.config.Secret)
	if err != nil {
		return nil, fmt.Errorf("lobby: %w", err)
	}
	for _, conn := range of.Conns {
		if listener, ok := conn.(webListener); ok {
			h.web = listener
		}
	}
	h.seats = &seat.Checker{Keys: h.keys, Server: h.fixed.ID, Only: config.SeatsOnly, Now: time.Now}
	gate.TakeSeats(of, h.seats)
	if config.Seated != nil {
		addSeated(of, config.Seated)
	}
	return h, nil
}

func (c *HostConfig) check() error {
	u, err := url.Parse(c.Lobby)
	switch {
	case c.Lobby == "":
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "":
		return errors.New("write the lobby's URL as in https://lobby.example.com")
	case c.Secret == "":
		return errors.New("announcing a server needs the lobby's secret")
	}
	if c.RoomSize < 0 || c.RoomSize > message.MaxPlayers {
		return fmt.Errorf("RoomSize is %d; it must be from 1 to %d", c.RoomSize, message.MaxPlayers)
	}
	return cmp.Or(message.CheckAddress(withPort(c.Address, protocol.DefaultPort)), message.CheckWeb(strings.TrimSuffix(c.WebAddress, "/")),
		protocol.CheckName("Region", c.Region), message.CheckLabels(c.Labels))
}

func fixedPart(game *bind.Game, of *server.Config, config HostConfig) message.Heartbeat {
	beat := message.Heartbeat{Description: message.Description{
		ID: newID(), Name: of.Name, Game: game.Name, Version: game.Version, Build: message.BuildOf(game.Schema.Digest()),
		Region: config.Region, Labels: maps.Clone(config.Labels), Locked: gate.AccessOf(of).Locked,
	}}
	beat.Persists = of.Persist
	if of.NewRoom != nil {
		beat.MaxRooms = cmp.Or(of.MaxRooms, gate.DefaultMaxRooms)
		beat.RoomSize = cmp.Or(config.RoomSize, of.MaxPlayers, servercore.DefaultMaxPlayers)
	}
	return beat
}

// Routes returns a lobby for this server's rooms alone, to serve under /lobby/ beside its page. It takes
// no heartbeats, and answers while Run runs. The config needs no field, and cannot have a Secret, a Store, a State or an Allocator.
//
// Its seats are as good as those of [HostConfig.Lobby], so if that has a Login, give this the same.
func (h *Host) Routes(config Config) (http.Handler, error) {
	if h.own != nil || config.Secret != "" || config.Store != "" || config.State != "" || config.Allocator != nil {
		return nil, errors.New("lobby: Routes can be called once, and with no Secret, Store, State or Allocator")
	}
	config.Secret = h.config.Secret
	config.Logger = cmp.Or(config.Logger, h.logger)
	own, err := newLobby(config, false)
	if err != nil {
		return nil, fmt.Errorf("lobby: %w", err)
	}
	h.own = own
	return http.HandlerFunc(h.serveOwn), nil
}

// startPatience is how long a request waits for a server that is starting.
const startPatience = 3 * time.Second

func (h *Host) serveOwn(w http.ResponseWriter, r *http.Request) {
	select {
	case <-h.ownReady:
		h.own.ServeHTTP(w, r)
	case <-time.After(startPatience):
		writeError(w, message.Unavailable.Errorf("the server has not started; try again shortly"))
	}
}

// Run announces a server that is running, or about to, until ctx ends, and then says that it has gone.
// It logs a lobby that fails, and keeps trying. While the server drains it is given no more players. Call it once.
func (h *Host) Run(ctx context.Context, srv *server.Server) {
	var announcers sync.WaitGroup
	if h.config.Lobby != "" {
		announcers.Go(func() { h.announceRemote(ctx, srv) })
	}
	if h.own != nil {
		h.own.start()
		defer h.own.Close()
		announcers.Go(func() { h.announceOwn(ctx, srv) })
	}
	<-ctx.Done()
	announcers.Wait()
}
