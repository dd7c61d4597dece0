package server

import (
	"context"
	"crypto/ecdh"
	"crypto/ed25519"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/core/servercore"
	"github.com/tickahead/tickahead/internal/lobby/seat"
	"github.com/tickahead/tickahead/internal/world/bind"
)

// NoRewind, as [Config.RewindWindow], makes every tardy input a late one.
const NoRewind time.Duration = -1

// NoLagCompensation, as [Config.LagCompensation], makes Tick.SeenBy give the previous tick.
const NoLagCompensation time.Duration = -1

// NoReconnect, as [Config.ReconnectGrace], makes a player leave as soon as its connection is lost.
const NoReconnect time.Duration = -1

// NoSocket, as [Config.Addr], serves only the clients of [Server.Pipe] and [Config.Conns].
const NoSocket = "none"

// Config sets up a server. The zero value works.
type Config struct {
	// Addr is where to listen, or NoSocket. The default is ":24785", on IPv4 and IPv6.
	Addr string
	// Conns are further sources of packets for the same rooms, such as a
	// web.Listener. Their WriteTo must not block. If it fails with
	// io.ErrClosedPipe, the player at that address has left. Once Listen has
	// succeeded, the server closes them when it stops. One that has the method
	// OfferKey(*ecdh.PublicKey) is told the server's key by Listen.
	Conns []net.PacketConn
	// Name is told to clients. It can be up to 128 bytes.
	Name string
	// Key identifies the server to clients that pin its public half. Make it with
	// ecdh.X25519().GenerateKey. The default is the one in State, or with no State a new one for each run.
	Key *ecdh.PrivateKey
	// State is a folder in which the server keeps its bans, and its key unless Key
	// is set. It is made if it is missing, and only one server at a time can use it.
	// The default keeps nothing.
	State string
	// Persist keeps every room in State, so that it outlives a stop or a crash. A room that
	// opens is restored from its save, and Run opens those that were open with NewRoom. A stop
	// then steps no leave: the players stay in the save, and their clients come back.
	//
	// A server event reaches its handler only once its tick is saved, so a crash never
	// takes a room back behind what its handlers have stored. See [Server.StateErr] for failures.
	Persist bool
	// SaveEvery is the most play that a crash can cost, from 10 ms to a day. A join, a leave or a
	// server event brings the next save forward. The default is 30 s.
	SaveEvery time.Duration
	// MaxSleepingRooms bounds the rooms that have closed for being empty, and that Persist keeps
	// until they are next opened. At the limit a new room takes the place of a lobby's oldest
	// match, or else is refused. It can be up to 100,000. The default is 10,000.
	// The joins of one address can make a room for each 32 of these that are free, and at least 16.
	MaxSleepingRooms int
	// Timeout is the silence after which a client is dropped, from 200 ms to a
	// day. The default is 10 s.
	Timeout time.Duration
	// Query, if set, is given the socket's packets that begin with 0xFF, such as a
	// server browser's, and returns the answer or nil. It must be quick, must not
	// keep the packet, and must not call the server.
	Query func(from netip.AddrPort, packet []byte) []byte
	// PublicRoster lets Query tell anyone the players' names although Password, TokenKey or Admit
	// is set, or only a lobby's seats are taken. By default its A2S list of players is then sent empty.
	PublicRoster bool
	// Logger is told of joins, refusals, leaves and rooms, and of what the game
	// loses to its limits. The default is slog's, for warnings and errors only.
	Logger *slog.Logger

	// Password, if set, must be proved by every client. It can be up to 256 bytes.
	Password string
	// TokenKey, if set, makes every client bring a token of package token, signed
	// with this key for the server named ID. The token decides its account and room.
	TokenKey ed25519.PublicKey
	ID       string
	// OtherTokenKeys are taken beside TokenKey, so that the issuer can change its key
	// without anyone being refused. There can be up to 7.
	OtherTokenKeys []ed25519.PublicKey
	// Admit, if set, decides each join that has passed those checks. It runs off
	// the tick, for up to 256 joins at once, and may call the server. The text of a
	// [Refusal] is told to the client; any other error is only logged.
	//
	// It also decides whether a client may reconnect: see [Request.Reconnect].
	// It is called again, and its first answer dropped, if the account turns out to
	// have had handlers still running. So what it loads is never older than what they saved.
	Admit func(ctx context.Context, request Request) (Admission, error)
	// AdmitTimeout is how long a join may take to decide, up to 15 s. The default is 5 s.
	AdmitTimeout time.Duration
	// JoinsPerMinute is how many joins one IPv4 address or IPv6 /64 may try, all
	// at once if it likes. The default is 512. Loopback has no limit unless LimitLoopback is set.
	JoinsPerMinute int
	LimitLoopback  bool

	// MaxRooms counts the default room too, and can be up to 16,384. The default is 1,024.
	// The joins of one address can open three quarters of them, and at least 32.
	MaxRooms int
	// NewRoom, if set, opens a room when an admitted join names one that is not
	// open. It runs as Admit does, and its errors mean the same.
	NewRoom func(ctx context.Context, name string) (RoomConfig, error)

	// MaxPlayers can be up to 4,096. The default is 256. It and the fields
	// below it are for the default room.
	MaxPlayers int
	// MaxPlayersPerAddress is how many of the places one IPv4 address or IPv6 /64 can
	// have. The default is three quarters of MaxPlayers, and at least 32. Loopback
	// has no limit unless LimitLoopback is set.
	MaxPlayersPerAddress int
	// Fill has Game.Bot play in empty places, until the room has this many players. It can
	// be up to MaxPlayers. A bot leaves for each person who joins, and one comes back for each who leaves.
	Fill int
	// RewindWindow is how tardy an input can be and still happen at its own
	// tick. It can be up to 1 s, or NoRewind. The default is 175 ms.
	RewindWindow time.Duration
	// RewindBudget is the repeated steps that one client may cause, for each tick
	// on average. Beyond it the client's tardy inputs are late. The default is 2.
	RewindBudget float64
	// LagCompensation is the furthest back that Tick.SeenBy goes. It can be up to
	// 1 s, or NoLagCompensation. The default is 600 ms.
	LagCompensation time.Duration
	// ForcedOffset, if set, fixes every client's margin: how much more than its
	// ping it runs ahead by. It can be from -1 s to 1 s.
	ForcedOffset *time.Duration
	// ReconnectGrace is how long a player stays in the game, pressing nothing, after its
	// connection is lost. Its client reconnects meanwhile. It can be up to an hour, or NoReconnect. The default is 30 s.
	ReconnectGrace time.Duration
	// Rates bounds what clients can ask for.
	Rates Rates
	// Handlers are given the game's server events, and the clients' messages. They
	// also serve each room that has no handlers of its own, for the kinds that its
	// game uses. However many rooms they serve, they run one at a time.
	// Those that act on their room, or keep state for it, are made with [PerRoom].
	Handlers []Handler
	// Seed is behind Tick.Rand. The default is a new one for each room.
	Seed uint64
	// Record, if set, is written a recording for package replay, off the tick. If it
	// fails or falls a minute behind, the recording stops and the match goes on: see
	// [Server.RecordErr]. Close it once Run has returned.
	Record io.Writer
	// Restore, if set, is what [Server.Save] wrote, perhaps in an earlier build. The room starts
	// from it in place of Game.Init and Seed, with its players away. With Persist, a save in State wins.
	Restore io.Reader

	// seats is set by package lobby.
	seats *seat.Checker
}

// RoomConfig sets up a room. The zero value works. The fields that [Config] has too mean the same.
type RoomConfig struct {
	// Game is the server's unless it is set.
	Game Game
	// CloseWhenEmpty closes the room once it has had no player but bots for this long. By
	// default that is 30 s for a room of [Config.NewRoom], and otherwise, or if it is negative, never.
	// With Config.Persist the room then sleeps: the next of its name goes on from its save.
	CloseWhenEmpty time.Duration

	MaxPlayers           int
	MaxPlayersPerAddress int
	Fill                 int
	RewindWindow         time.Duration
	RewindBudget         float64
	LagCompensation      time.Duration
	ForcedOffset         *time.Duration
	ReconnectGrace       time.Duration
	Rates                Rates
	Seed                 uint64
	// Handlers take the place of the server's. With none, the room has the server's.
	Handlers []Handler
	// Record is the caller's to close after [Room.Done]. In a room of
	// [Config.NewRoom] the server closes it, if it is an io.Closer.
	Record  io.Writer
	Restore io.Reader

	closesRecord bool
	// opener is whom the save of a new room is counted against, or zero.
	opener netip.Prefix
	// finishesClosed is for a saved room that nobody has asked for. If it had closed, it opens only for its handlers.
	finishesClosed bool
}

// RoomConfig returns the default room's config, for other rooms to start from. It leaves out Record and Restore.
func (c Config) RoomConfig() RoomConfig {
	return RoomConfig{
		MaxPlayers: c.MaxPlayers, MaxPlayersPerAddress: c.MaxPlayersPerAddress, Fill: c.Fill,
		RewindWindow: c.RewindWindow, RewindBudget: c.RewindBudget, LagCompensation: c.LagCompensation,
		ForcedOffset: c.ForcedOffset, ReconnectGrace: c.ReconnectGrace, Rates: c.Rates, Handlers: c.Handlers, Seed: c.Seed,
	}
}

// Game is a game of any types, such as the server's own on another level.
type Game struct {
	bound *bind.Game
	hooks servercore.Hooks
	err   error
}

// GameOf returns game as a [RoomConfig] takes it. What is wrong with it is the error of opening the room.
func GameOf[W, I any](game tickahead.Game[W, I]) Game {
	bound, err := bind.New(game)
	return Game{bound, servercore.HooksOf(game), err}
}
