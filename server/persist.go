package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/sim/record"
	"github.com/tickahead/tickahead/internal/transport/protocol"
)

const (
	defaultSaveEvery           = 30 * time.Second
	minSaveEvery, maxSaveEvery = 10 * time.Millisecond, 24 * time.Hour
)

// savedRooms is Config.Persist for a whole server. The zero value saves nothing.
//
// Listen checks the saves of the rooms that were open, and lists the sleeping ones. Any room that
// opens is then restored from its save, if it has one. Run first opens the others that were open
// with NewRoom, so that their accounts and tickets are known before any join. A sleeping room has
// neither, and so can wait until it is asked for. Each open room has a [persister].
type savedRooms struct {
	folder *saveFolder
	// found is the rooms that were open when the last server stopped.
	found  []savedRoom
	asleep sleepers
	// openers has the address whose join made each room that is open or asleep. It is under the server's lock.
	openers openers
	// stopped is the rooms that have ended with the server, and left a save. It is under the server's lock.
	stopped []*Room
	// makingSpace lets one new room at a time take a sleeper's place.
	makingSpace sync.Mutex
	// lost is why the last saves of rooms have failed. It is under the server's lock.
	lost error
}

func (s *Server) openSaves() (err error) {
	c := &s.config
	dir := filepath.Join(s.state.dir, saveFolderName)
	switch {
	case c.SaveEvery != 0 && (c.SaveEvery < minSaveEvery || c.SaveEvery > maxSaveEvery):
		return fmt.Errorf("SaveEvery is %v; it must be from %v to %v", c.SaveEvery, minSaveEvery, maxSaveEvery)
	case c.MaxSleepingRooms < 0 || c.MaxSleepingRooms > gate.MaxSleepingRooms:
		return fmt.Errorf("MaxSleepingRooms is %d; it must be from 1 to %d", c.MaxSleepingRooms, gate.MaxSleepingRooms)
	case c.Persist && !s.state.keeps():
		return errors.New("to save its rooms, a server with Persist needs a State folder")
	case c.Persist:
		s.saves.folder = &saveFolder{dir: dir}
		s.saves.found, err = s.saves.folder.list(s.listSleeper)
	case s.state.keeps():
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			s.logger.Warn("the state folder has saved rooms, which this server leaves alone since it does not persist", "folder", dir)
		}
	}
	return err
}

// listSleeper lets the server start beside a damaged sleeper, which costs only its own room.
func (s *Server) listSleeper(room SleepingRoom, err error) {
	if err != nil {
		s.logger.Error("a sleeping room cannot be woken", "error", err)
		return
	}
	s.saves.asleep.add(room)
	s.saves.openers.set(room.Name, room.birth.Opener)
}

// findSave returns what a room starts from, or nil, and the path if that is the state folder's.
// The folder's save is the newer, so it wins over the config's.
func (s *Server) findSave(name string, config *RoomConfig) (file *record.SaveFile, path string, err error) {
	folder := s.saves.folder
	if folder != nil {
		file, path, err = folder.read(name)
	}
	if file == nil && err == nil {
		file, err = readRestore(config.Restore)
		return file, "", err
	}
	if err == nil && file.Closed && !config.finishesClosed {
		file.DropWorld()
	}
	return file, path, err
}

// birthOf takes what findSave returned. A config's Restore gives a room no age, since one file may start many rooms.
func (s *Server) birthOf(file *record.SaveFile, path string, opener netip.Prefix) record.Birth {
	switch {
	case s.saves.folder == nil:
		return record.Birth{}
	case path != "" && !file.Header.Started.IsZero():
		return file.Header.Birth
	}
	return record.Birth{Started: time.Now().UTC(), Opener: opener}
}

// restoreRooms opens the saved rooms that the program has not opened itself.
func (s *Server) restoreRooms(ctx context.Context) error {
	s.mu.Lock()
	found := s.saves.found
	s.saves.found = nil
	s.mu.Unlock()
	for _, saved := range found {
		name := saved.name
		path := s.saves.folder.base(name) + saveSuffix
		switch {
		case s.Room(name) != nil || s.isClosed():
		// Those accounts could join another room meanwhile, with what they had before this one.
		case s.config.NewRoom == nil && saved.hasAccounts:
			return failure(errUnusable(path, fmt.Errorf("accounts are in its room %q, which nothing opens; open rooms on demand, or call OpenRoom before Run", name)))
		case s.config.NewRoom == nil:
			s.logger.Warn("a saved room stays shut until OpenRoom names it, since this server opens no rooms on demand", "room", name, "file", path)
		default:
			_, err := s.openRoom(name, netip.Prefix{}, func() (RoomConfig, error) {
				config, err := s.newRoomConfig(context.WithoutCancel(ctx), name)
				config.finishesClosed = true
				if err != nil {
					err = failure(errUnusable(path, fmt.Errorf("NewRoom: %w", err)))
				}
				return config, err
			})
			if err != nil && !errors.Is(err, ErrRoomExists) {
				return err
			}
		}
	}
	return nil
}

func (s *Server) newPersister(d *roomDriver) *persister {
	if s.saves.folder == nil {
		return nil
	}
	return &persister{room: d, folder: s.saves.folder, every: cmp.Or(s.config.SaveEvery, defaultSaveEvery), news: make(chan struct{}, 1)}
}

// stopEnding is what the clients of a server that stops are told.
func (s *Server) stopEnding() protocol.Ending {
	if s.config.Persist {
		return gate.Restarting
	}
	return gate.ShutDown
}

func (s *Server) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// saveErr returns why the latest save of some room has failed, or nil.
func (s *Server) saveErr() error {
	for _, room := range s.Rooms() {
		if room.persister != nil && room.persister.failure() != nil {
			return room.persister.failure()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saves.lost
}
