// Package server runs a game with authority, over UDP and any other source of packets.
package server

import (
	"cmp"
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/gate"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/internal/udp"
)

// maxReadsPerTurn lets 4,096 clients' packets in before a tick that is already
// due, and no more, so that a flood cannot hold the tick up for long.
const maxReadsPerTurn = 64

// Server is a game on a socket. Its methods are safe for concurrent use.
type Server struct {
	game     *bind.Game
	socket   socket
	piped    chan udp.Datagram
	conns    *conns
	logger   *slog.Logger
	jobs     sync.WaitGroup
	gatherer gatherer
	spreader spreader

	mu sync.Mutex
	// origin is zero until Run, since the game's time stands still until then.
	origin time.Time
	gate   *gate.Gate
	room   *servercore.Room
	closed bool
	// drained is set once the handlers can get no more work, and work is signalled when they may have some.
	drained   bool
	work      sync.Cond
	pipes     map[netip.AddrPort]*pipe
	pipeCount uint32
	done      chan struct{} // closed as Run returns
	events    []gate.Event

	outgoing []udp.Datagram
}

// Listen checks the game and the config, makes the first world and opens the
// socket. Nothing is served until Run.
func Listen[W, I any](game tickahead.Game[W, I], config Config) (*Server, error) {
	bound, err := bind.New(game)
	if err != nil {
		return nil, err
	}
	s := &Server{
		game: bound, logger: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		piped: make(chan udp.Datagram, pipePackets), pipes: map[netip.AddrPort]*pipe{},
	}
	s.work.L = &s.mu
	if s.conns, err = newConns(config.Conns); err != nil {
		return nil, failure(err)
	}
	s.gate, err = gate.New(0, bound, gate.Config{
		Key:     config.Key,
		Timeout: config.Timeout,
		Room: servercore.Config{
			Name: config.Name, MaxPlayers: config.MaxPlayers, Seed: config.Seed,
			RewindWindow: config.RewindWindow, RewindBudget: config.RewindBudget, ForcedOffset: config.ForcedOffset,
			LagCompensation: config.LagCompensation, Rates: servercore.Rates(config.Rates), Handlers: servercore.OpenHandlers(config.Handlers),
		},
		Random: rand.Reader,
		Tools:  servercore.Tools{Run: s.jobs.Go, Spread: s.spreader.spread, Cores: runtime.GOMAXPROCS(0), Stopwatch: s.now},
		Notify: func(e gate.Event) { s.events = append(s.events, e) },
	})
	if err != nil {
		return nil, failure(err)
	}
	s.room = s.gate.Room(gate.DefaultRoom)
	if s.socket, err = openSocket(cmp.Or(config.Addr, ":"+protocol.DefaultPort)); err != nil {
		return nil, failure(fmt.Errorf("Addr: %w", err))
	}
	return s, nil
}

// Addr returns the address that the server listens on.
func (s *Server) Addr() netip.AddrPort { return s.socket.Addr() }

// PublicKey returns the key that clients may pin.
func (s *Server) PublicKey() *ecdh.PublicKey { return s.gate.PublicKey() }

func (s *Server) now() clock.Instant {
	if s.origin.IsZero() {
		return 0
	}
	return clock.Instant(time.Since(s.origin))
}

// Run serves until ctx ends or Close is called. Then it tells the clients,
// steps their leaves, waits for the handlers, closes the socket and the
// Conns, and returns nil. A server runs once.
func (s *Server) Run(ctx context.Context) error {
	if err := s.start(); err != nil {
		return err
	}
	defer close(s.done)
	defer context.AfterFunc(ctx, s.socket.Wake)()
	s.conns.start(s.socket.Wake, s.logger)
	s.jobs.Go(func() { s.runHandlers(s.room.NextEvent) })
	s.jobs.Go(func() { s.runHandlers(s.room.NextMessage) })
	var err error
	for deadline, open := s.origin, true; open && err == nil; {
		err = s.receive(deadline)
		deadline, open = s.turn(ctx.Err() != nil || err != nil)
	}
	s.spreader.stop()
	s.jobs.Wait()
	return failure(errors.Join(err, s.socket.Close(), s.conns.close()))
}

func (s *Server) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.done != nil {
		return errors.New("server: Run was called on a server that is running or closed")
	}
	s.origin, s.done = time.Now(), make(chan struct{})
	return nil
}

// receive waits for a batch of packets. If the deadline has passed it takes all
// that are waiting, since an input left in the socket would cost a rewind.
func (s *Server) receive(deadline time.Time) error {
	time.Sleep(s.gatherer.wait(time.Now(), deadline))
	for range maxReadsPerTurn {
		batch, err := s.socket.Read(deadline)
		s.gatherer.count(len(batch))
		s.deliver(batch)
		if err != nil || len(batch) == 0 || time.Now().Before(deadline) {
			return err
		}
	}
	return nil
}

func (s *Server) deliver(batch []udp.Datagram) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	for _, d := range batch {
		if d.Remote.Port() != 0 { // nothing can be sent there, and it would pass for a pipe
			s.gate.Receive(now, conn.Path{Remote: d.Remote, Local: d.Local}, d.Payload)
		}
	}
	for range len(s.piped) {
		d := <-s.piped
		s.gate.Receive(now, conn.Path{Remote: d.Remote}, d.Payload)
	}
	s.conns.deliver(now, s.gate)
	s.room.Spent(s.now().Sub(now), 0)
}

// turn runs what is due and sends what it gives. It reports whether to go on, and until when to wait.
func (s *Server) turn(stop bool) (deadline time.Time, open bool) {
	var events []gate.Event
	defer func() { s.log(events) }() // outside the lock, so that a handler may call the server
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = s.closed || stop; s.closed {
		s.gate.Close(s.now())
		s.drained = true
		s.work.Broadcast()
	} else {
		s.gate.Advance(s.now())
	}
	if s.flush(); s.drained {
		s.closePipes()
	}
	s.wakeHandlers()
	events, s.events = s.events, nil
	return s.origin.Add(time.Duration(s.gate.Deadline())), !s.drained
}

// flush sends the gate's packets. It is called under the lock.
func (s *Server) flush() {
	s.outgoing = s.outgoing[:0]
	for _, p := range s.gate.Outgoing() {
		switch {
		case p.To.Via != "":
			s.gate.SendFailed(s.conns.send(p))
		case p.To.Remote.Port() == 0:
			s.pipes[p.To.Remote].deliver(p.Payload)
		default:
			s.outgoing = append(s.outgoing, udp.Datagram{Payload: p.Payload, Remote: p.To.Remote, Local: p.To.Local})
		}
	}
	if len(s.outgoing) > 0 {
		began := s.now()
		s.gate.SendFailed(s.socket.Write(s.outgoing))
		s.room.Spent(0, s.now().Sub(began))
	}
}

// Close stops the server, and waits for Run to return. Do not call it from the
// game's step, a handler or the logger.
func (s *Server) Close() error {
	s.mu.Lock()
	done, wasClosed := s.done, s.closed
	if s.closed = true; done == nil {
		s.closePipes()
	}
	s.mu.Unlock()
	switch {
	case done != nil:
		s.socket.Wake()
		<-done
	case !wasClosed:
		return errors.Join(s.socket.Close(), s.conns.close())
	}
	return nil
}
