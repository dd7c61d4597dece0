package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/gate"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/internal/udp"
	"github.com/tickahead/tickahead/stats"
)

// failed is what the players of a room are told when its code panics.
var failed = protocol.Ending{End: stats.ServerClosed, Text: "the room has ended, after a fault in the game's code on the server"}

// match drives a hall, on a goroutine of its own. It has the methods that a Room and a Server share.
type match struct {
	server         *Server
	name           string
	number         uint64 // in order of opening
	game           *bind.Game
	logger         *slog.Logger
	closeWhenEmpty time.Duration

	wake     chan struct{}
	done     chan struct{}
	ending   atomic.Pointer[protocol.Ending] // set once it is asked to close
	fault    atomic.Pointer[error]
	turnedAt atomic.Int64
	players  atomic.Int32
	// summary is the latest that was made, for when the room is too busy to make one.
	summary  atomic.Pointer[stats.Server]
	settings atomic.Pointer[servercore.Config]
	jobs     sync.WaitGroup
	spreader spreader
	// recording is nil unless the room is recorded.
	recording *recording

	inboxMu sync.Mutex
	inbox   []parcel
	bans    []gate.Ban
	crowded int // packets that found the inbox full

	lock       turnstile
	hall       *gate.Hall
	latest     clock.Instant // that the hall has been told
	emptySince clock.Instant
	// ended is set once the hall is closed, and work is signalled when the handlers may have some.
	ended    bool
	work     sync.Cond
	events   []gate.Event
	opened   []parcel
	outgoing []udp.Datagram
}

func (s *Server) newMatch(name string, number uint64, config RoomConfig, recording *recording) (m *match, err error) {
	m = &match{
		server: s, name: name, number: number, game: s.game, logger: s.logger, closeWhenEmpty: config.CloseWhenEmpty, recording: recording,
		wake: make(chan struct{}, 1), done: make(chan struct{}), lock: make(turnstile, 1), latest: s.now(), emptySince: s.now(),
	}
	if m.work.L = m.lock; name != gate.DefaultRoom {
		m.logger = s.logger.With("room", name)
	}
	if config.Game.err != nil {
		return nil, config.Game.err
	} else if config.Game.bound != nil {
		m.game = config.Game.bound
	}
	// Rooms that open together tick apart, by the golden ratio.
	const stride, strides = 610, 987
	phase := m.game.TickLength * time.Duration(number*stride%strides) / strides
	core := config.core(s.config.Name)
	if recording != nil {
		core.Recorder = recording.recorder
	}
	m.hall, err = s.door.NewHall(m.latest.Add(phase), m.game, gate.Config{
		Room: core, Random: rand.Reader, Notify: func(e gate.Event) { m.events = append(m.events, e) },
		Tools: servercore.Tools{Run: m.jobs.Go, Spread: m.spreader.spread, Cores: runtime.GOMAXPROCS(0), Stopwatch: s.now},
	})
	if err != nil {
		return nil, err
	}
	m.hall.Driver = m
	m.settings.Store(new(m.hall.Room.Config()))
	m.summary.Store(m.hall.Summary())
	m.turnedAt.Store(int64(m.latest))
	return m, nil
}

// now is called under the lock.
func (m *match) now() clock.Instant {
	m.latest = m.server.now()
	return m.latest
}

func (m *match) stir() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *match) askToClose(ending protocol.Ending) {
	m.ending.CompareAndSwap(nil, &ending)
	m.stir()
}

// flush sends the hall's packets, and wakes the handlers. It is called under the lock.
func (m *match) flush() {
	if packets := m.hall.Outgoing(); len(packets) > 0 {
		began := m.server.now()
		m.hall.Count(protocol.SendFailed, m.server.wires.send(packets, &m.outgoing, m))
		m.hall.Room.Spent(0, m.server.now().Sub(began))
	}
	if events, messages, _ := m.hall.Room.Waiting(); events || messages || m.ended {
		m.work.Broadcast()
	}
}

func (m *match) run() {
	m.jobs.Go(m.writeRecording)
	m.jobs.Go(func() { m.runHandlers(m.hall.Room.NextEvent) })
	m.jobs.Go(func() { m.runHandlers(m.hall.Room.NextMessage) })
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-m.wake:
		}
		deadline, open := m.turn()
		if !open {
			break
		}
		timer.Reset(deadline.Sub(m.server.now()))
	}
	m.spreader.stop()
	m.jobs.Wait()
	m.server.retire(m)
}

// turn runs what is due and sends what it gives. It reports whether to go on, and until when to wait.
func (m *match) turn() (deadline clock.Instant, open bool) {
	var events []gate.Event
	defer func() { logEvents(m.logger, events) }() // outside the lock, so that a logger may call the server
	m.lock.Lock()
	defer m.lock.Unlock()
	m.openInbox()
	sound := true
	if m.ending.Load() == nil {
		sound = m.guard(func() { m.hall.Advance(m.now()) })
		m.noteEmptiness()
	}
	if ending := m.ending.Load(); ending != nil {
		m.hall.Close(m.now(), *ending)
		if m.flush(); sound {
			m.guard(m.hall.Room.Drain)
		}
		m.finishRecording()
		m.ended = true
	}
	m.flush()
	m.report()
	for _, _, backlog := m.hall.Room.Waiting(); backlog && !m.ended; _, _, backlog = m.hall.Room.Waiting() {
		m.work.Wait()
	}
	m.turnedAt.Store(int64(m.latest))
	events, m.events = m.events, nil
	return m.hall.Deadline(), !m.ended
}

func (m *match) noteEmptiness() {
	if !m.hall.Idle() {
		m.emptySince = m.latest
	} else if m.closeWhenEmpty > 0 && m.latest.Sub(m.emptySince) >= m.closeWhenEmpty {
		m.askToClose(roomClosed("it was empty"))
	}
}

// report tells the server which connections have gone, and which accounts.
func (m *match) report() {
	m.players.Store(int32(m.hall.Room.Players()))
	gone, released := m.hall.Gone(), m.hall.Room.Released()
	if len(gone)+len(released) == 0 {
		return
	}
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, connection := range gone {
		s.door.Forget(m.latest, connection)
	}
	for _, account := range released {
		s.accounts.release(s.now(), account)
	}
}

// guard ends the room, and nothing else, if the game's code panics.
func (m *match) guard(f func()) (returned bool) {
	defer func() {
		if value := recover(); value != nil {
			m.fault.CompareAndSwap(nil, new(panicked(fmt.Sprintf("the room %q", m.name), value)))
			m.askToClose(failed)
		}
	}()
	f()
	return true
}

func panicked(who string, value any) error {
	cause, isError := value.(error)
	if !isError {
		cause = errors.New(fmt.Sprint(value))
	}
	return fmt.Errorf("%s panicked: %w\n%s", who, cause, debug.Stack())
}
