package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/transport/protocol"
)

const defaultCloseWhenEmpty = 30 * time.Second

// The errors of OpenRoom that a caller may want to match.
var (
	ErrRoomExists   = errors.New("a room of that name is open")
	ErrTooManyRooms = errors.New("the server has as many rooms as Config.MaxRooms allows")
)

var errClosed = errors.New("the server has been closed")

// Room is one match. It has a goroutine and handlers of its own, so a slow step
// slows it alone, and a panic in the game's code ends it alone. Its methods are
// safe for concurrent use, but not from its own step.
type Room struct {
	*roomDriver
	runID string
}

// RunID is a random name for this run of the room. A room that is opened again, by this
// server or after a restart, has another, since its players' numbers then mean other people.
func (r *Room) RunID() string { return r.runID }

// OpenRoom starts a match that clients can join by its name, of up to 128 bytes.
func (s *Server) OpenRoom(name string, config RoomConfig) (*Room, error) {
	return s.openRoom(name, netip.Prefix{}, func() (RoomConfig, error) { return config, nil })
}

// openRoom holds the name while configure runs, so that a room is configured once.
// If the room is new, its save is counted against opener.
func (s *Server) openRoom(name string, opener netip.Prefix, configure func() (RoomConfig, error)) (room *Room, err error) {
	number, err := s.reserve(name)
	if err != nil {
		return nil, failure(fmt.Errorf("the room %q: %w", name, err))
	}
	var recording *recording
	defer func() {
		if room == nil {
			recording.discard()
		}
	}()
	defer func() { // even if Game.Init panics
		if room == nil {
			s.refundSave(name)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if room != nil && s.closed {
			room, err = nil, failure(errClosed)
		}
		if room != nil {
			err = failure(s.acceptor.Adopt(room.connections))
		}
		if err != nil {
			room = nil
		}
		s.rooms.fill(name, room)
		if room != nil {
			s.saves.asleep.remove(name)
			s.saves.openers.set(name, room.birth.Opener)
		}
		if room != nil && s.stopped != nil {
			s.running.Go(room.run)
		}
	}()
	if err := s.makeSpaceFor(name, opener); err != nil {
		return nil, failure(fmt.Errorf("the room %q: %w", name, err))
	}
	config, err := configure()
	if err != nil {
		return nil, err
	}
	config.opener = opener
	recording = newRecording(name, &config)
	d, err := s.newRoomDriver(name, number, config, recording)
	if err != nil {
		return nil, failure(err)
	}
	opened := &Room{roomDriver: d, runID: rand.Text()}
	if err := d.connections.Room.MakeHandlers(opened); err != nil {
		return nil, failure(err)
	}
	if number > 0 {
		d.logger.Info("room opened")
	}
	return opened, nil
}

func (s *Server) reserve(name string) (number uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := protocol.CheckName("its name", name); err != nil {
		return 0, err
	}
	if s.closed {
		return 0, errClosed
	}
	return s.rooms.reserve(name)
}

// retire frees the name of a room whose handlers have finished, and closes its Done.
func (s *Server) retire(d *roomDriver) {
	d.lock.Lock()
	last := d.connections.Summary()
	d.summary.Store(last)
	d.lock.Unlock()
	fault := d.fault.Load()
	var unsaved error
	hasSave := false
	if d.persister != nil {
		unsaved = d.persister.finish()
		s.refundSave(d.connections.Name())
		hasSave = s.saves.folder.hasSave(d.connections.Name())
	}

	s.mu.Lock()
	if s.closed && hasSave {
		s.saves.stopped = append(s.saves.stopped, s.rooms.byName[d.connections.Name()])
	}
	s.saves.lost = cmp.Or(s.saves.lost, unsaved)
	s.acceptor.Disown(s.now(), d.connections)
	s.rooms.retire(d.connections.Name(), last)
	stopping := s.closed
	if fault != nil && len(s.rooms.byName) == 0 && s.config.NewRoom == nil {
		s.closed = true
		s.cause = *fault
	}
	s.mu.Unlock()

	if fault != nil {
		d.logger.Error("room failed", "error", *fault)
	} else if !stopping {
		d.logger.Info("room closed", "reason", d.connections.Ending().Text, "ticks", last.Ticks, "joins", last.Joins)
	}
	close(d.done)
	if stopping {
		s.transports.socket.Wake() // Run waits for its last room
	}
}

// abandon is for a room of a server that never ran.
func (d *roomDriver) abandon() {
	d.lock.Lock()
	d.connections.Abandon()
	d.lock.Unlock()
	d.server.retire(d)
}

// Room returns the room of that name, or nil if none is open.
func (s *Server) Room(name string) *Room {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rooms.byName[name]
}

// RoomOf returns the room that an account is playing in, is awaited in or is leaving, or nil.
func (s *Server) RoomOf(account string) *Room {
	s.mu.Lock()
	defer s.mu.Unlock()
	if connections := s.acceptor.RoomOf(account); connections != nil {
		return s.rooms.byName[connections.Name()]
	}
	return nil
}

// Rooms returns the rooms that are open, oldest first.
func (s *Server) Rooms() []*Room {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rooms.open()
}

// Name returns the name that clients join it by.
func (r *Room) Name() string { return r.connections.Name() }

// Close steps the players' leaves, lets what they were sent arrive, and tells them
// the reason, of up to 128 bytes. It does not wait for that, so a handler can call it.
// It is final: with Config.Persist the room's save is deleted.
func (r *Room) Close(reason string) error {
	ending, err := gate.RoomClosed(reason)
	if err == nil {
		if r.persister != nil {
			r.persister.closedOnPurpose.Store(true)
		}
		r.askToClose(ending)
	}
	return failure(err)
}

// Done is closed once the room has ended, its players have been told and its
// handlers have finished. Its name is then free.
func (r *Room) Done() <-chan struct{} { return r.done }

// Err returns the panic that has ended the room, with its stack, or nil.
func (r *Room) Err() error {
	if fault := r.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}
