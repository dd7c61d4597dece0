package server

import (
	"crypto/ecdh"
	"log/slog"
	"net"
	"time"
)

// NoRewind, as [Config.RewindWindow], makes every tardy input a late one.
const NoRewind time.Duration = -1

// NoLagCompensation, as [Config.LagCompensation], makes Tick.SeenBy give the previous tick.
const NoLagCompensation time.Duration = -1

// NoSocket, as [Config.Addr], serves only the clients of [Server.Pipe] and [Config.Conns].
const NoSocket = "none"

// Config sets up a server. The zero value works.
type Config struct {
	// Addr is where to listen, or NoSocket. The default is ":24785", on IPv4 and IPv6.
	Addr string
	// Conns are further sources of packets for the same match, such as a
	// web.Listener. Their WriteTo must not block. If it fails with
	// io.ErrClosedPipe, the player at that address has left. Once Listen has
	// succeeded, the server closes them when it stops.
	Conns []net.PacketConn
	// Name is told to clients. It can be up to 128 bytes.
	Name string
	// Key identifies the server to clients that pin its public half. Make it with
	// ecdh.X25519().GenerateKey. The default is a new one for each run.
	Key *ecdh.PrivateKey

	// MaxPlayers can be up to 4,096. The default is 256.
	MaxPlayers int
	// Timeout is the silence after which a client is dropped, from 200 ms to a
	// day. The default is 10 s.
	Timeout time.Duration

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

	// Rates bounds what clients can ask for.
	Rates Rates
	// Handlers are given the game's server events, and the clients' messages.
	Handlers []Handler
	// Seed is behind Tick.Rand. The default is a new one for each run.
	Seed uint64
	// Logger is told of joins, refusals and leaves. The default logs nothing.
	Logger *slog.Logger
}
