package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/core/servercore"
	"github.com/tickahead/tickahead/internal/sim/record"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/transport/udp"
	"github.com/tickahead/tickahead/stats"
)

// roomDriver runs one room in real time. It has the methods that a Room and a Server share.
//
// Its goroutine, run, sleeps until the next tick and then takes a turn: it opens
// the inbox, advances the room and sends what that gives. The server's reader hands
// it packets with deliver. Two more goroutines run its handlers, off the lock.
// What the room does is decided in package gate: this only locks, calls and sends.
//
// lock guards connections and the fields after it. It is taken before Server.mu.
type roomDriver struct {
	server *Server
	number uint64 // in order of opening
	logger *slog.Logger
	// recording is nil unless the room is recorded.
	recording *recording
	// persister is nil without Config.Persist.
	persister *persister
	// birth is zero without Config.Persist.
	birth record.Birth

	roomStatus
	inbox      inbox
	wake       chan struct{}
	done       chan struct{}
	background background

	lock        fairLock
	connections *gate.Connections
	latest      clock.Instant // that the room has been told
	runner      handlerRunner
	events      []gate.Event // to be logged
	outgoing    []udp.Datagram
}

// roomStatus is what can be read of a room without its lock, and so even while its step is stuck.
type roomStatus struct {
	fault    atomic.Pointer[error]
	turnedAt atomic.Int64
	players  atomic.Int32
	summary  atomic.Pointer[stats.Server] // the latest that was made
}

// background is the goroutines of a room besides its own.
type background struct {
	// jobs is those of the handlers, the recording, the persister and the codec's training.
	jobs     sync.WaitGroup
	spreader spreader
}

// stop is for a room that ticks no more. It waits for the jobs.
func (b *background) stop() {
	b.spreader.stop()
	b.jobs.Wait()
}

// tickPhase spreads the ticks of rooms that open together. Steps of the golden
// ratio, 610/987, keep them well apart however many there are.
func tickPhase(number uint64, tickLength time.Duration) time.Duration {
	const stride, strides = 610, 987
	return tickLength * time.Duration(number*stride%strides) / strides
}

func (s *Server) newRoomDriver(name string, number uint64, config RoomConfig, recording *recording) (*roomDriver, error) {
	if config.Game.err != nil {
		return nil, config.Game.err
	}
	game := cmp.Or(config.Game.bound, s.game)
	d := &roomDriver{
		server: s, number: number, logger: s.logger, recording: recording,
		wake: make(chan struct{}, 1), done: make(chan struct{}), lock: newFairLock(), latest: s.now(),
	}
	d.runner.changed.L = d.lock
	if name != gate.DefaultRoom {
		d.logger = s.logger.With("room", name)
	}
	core := config.core(s.config.Name)
	core.Handlers = s.handlers.For(game, core.Handlers)
	core.Hooks = s.hooks
	if config.Game.bound != nil {
		core.Hooks = config.Game.hooks
	}
	if recording != nil {
		core.Recorder = recording.recorder
	}
	saved, savedAt, err := s.findSave(name, &config)
	if err != nil {
		return nil, err
	}
	core.Restore = saved
	core.Persists = s.config.Persist
	d.connections, err = s.acceptor.NewRoom(d.latest, name, game, gate.Config{
		Room: core, TickPhase: tickPhase(number, game.TickLength),
		Random: rand.Reader, Notify: func(e gate.Event) { d.events = append(d.events, e) },
		Tools: servercore.Tools{Run: d.background.jobs.Go, Spread: d.background.spreader.spread, Cores: runtime.GOMAXPROCS(0), Stopwatch: s.now},
	})
	if err != nil && savedAt != "" {
		return nil, errUnusable(savedAt, err)
	} else if err != nil {
		return nil, err
	}
	if saved != nil && saved.Closed && savedAt != "" {
		ending, _ := gate.RoomClosed("") // no reason is a valid one
		d.connections.RequestClose(ending)
	} else if saved != nil {
		tick, _ := d.connections.Room.World()
		d.logger.Info("room restored", "tick", tick, "players", d.connections.Room.Players())
	}
	d.persister = s.newPersister(d)
	d.birth = s.birthOf(saved, savedAt, config.opener)
	d.players.Store(int32(d.connections.Room.Players()))
	d.connections.Driver = d
	d.summary.Store(d.connections.Summary())
	d.turnedAt.Store(int64(d.latest))
	return d, nil
}

func driverOf(connections *gate.Connections) *roomDriver { return connections.Driver.(*roomDriver) }

// now is called under the lock.
func (d *roomDriver) now() clock.Instant {
	d.latest = d.server.now()
	return d.latest
}

// wakeUp makes the room take a turn soon.
func (d *roomDriver) wakeUp() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

func (d *roomDriver) askToClose(ending protocol.Ending) {
	d.connections.RequestClose(ending)
	d.wakeUp()
}

// flush sends the room's packets, and wakes the handlers. It is called under the lock.
func (d *roomDriver) flush() {
	if packets := d.connections.Outgoing(); len(packets) > 0 {
		began := d.server.now()
		d.connections.Count(protocol.SendFailed, d.server.transports.send(packets, &d.outgoing, d))
		d.connections.Room.Spent(0, d.server.now().Sub(began))
	}
	if d.connections.Room.HasWork() || d.connections.Closed() {
		d.runner.changed.Broadcast()
	}
	if d.persister != nil {
		d.persister.nudge()
	}
}

// run returns once the room has closed, its clients have had their last words and its handlers have finished.
func (d *roomDriver) run() {
	d.background.jobs.Go(d.writeRecording)
	if d.persister != nil {
		d.background.jobs.Go(d.persister.run)
	}
	d.startHandlers()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-d.wake:
		}
		deadline, finished := d.turn()
		if finished {
			break
		}
		timer.Reset(deadline.Sub(d.server.now()))
	}
	d.background.stop()
	d.server.retire(d)
}

// turn runs what is due and sends what it gives. It returns until when to wait.
func (d *roomDriver) turn() (deadline clock.Instant, finished bool) {
	var log pendingLog
	defer log.write(d.logger) // outside the lock, so that a logger may call the server
	d.lock.Lock()
	defer d.lock.Unlock()
	d.openInbox()
	if !d.guard(d.advance) {
		d.connections.Fail(d.now())
	}
	d.flush()
	d.reportDepartures()
	finished = d.connections.Finished() && d.runner.running == 0
	// No server event may be lost, so the game waits for handlers that have fallen far behind.
	for d.connections.Room.Backlogged() && d.connections.Ending() == nil {
		d.runner.changed.Wait()
	}
	d.turnedAt.Store(int64(d.latest))
	log.events = d.events
	d.events = nil
	log.warnings = d.connections.Room.Warnings()
	return d.connections.Deadline(), finished
}

// advance runs the game's code, which may panic.
func (d *roomDriver) advance() { d.connections.Advance(d.now()) }

// reportDepartures tells the acceptor which connections have gone, and which accounts.
func (d *roomDriver) reportDepartures() {
	d.players.Store(int32(d.connections.Room.Players()))
	departures := d.connections.Departures()
	if departures.Empty() {
		return
	}
	s := d.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.acceptor.Forget(s.now(), departures)
}

// guard ends the room, and nothing else, if the game's code panics.
func (d *roomDriver) guard(f func()) (returned bool) {
	defer func() {
		if value := recover(); value != nil {
			d.fault.CompareAndSwap(nil, new(panicked(fmt.Sprintf("the room %q", d.connections.Name()), value)))
			d.askToClose(gate.Failed)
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
