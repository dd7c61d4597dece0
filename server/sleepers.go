package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/sim/record"
)

// ErrNotAsleep is matched by the error of DiscardRoom for a name that no sleeping room has.
var ErrNotAsleep = errors.New("no room of that name is asleep")

// tooManySleepers is an [ErrTooManyRooms] that names the other limit.
type tooManySleepers struct{}

func (tooManySleepers) Error() string {
	return "as many rooms are asleep as Config.MaxSleepingRooms allows"
}

func (tooManySleepers) Unwrap() error { return ErrTooManyRooms }

// SleepingRoom is a room that has closed for being empty, and that [Config.Persist] keeps on the disk.
type SleepingRoom struct {
	_ [0]func() // forbids ==, so that a field of any type can be added

	Name string `json:"name"`
	// Since is when its save was written, and Bytes is that file's size.
	Since time.Time `json:"since"`
	Bytes int64     `json:"bytes"`

	birth record.Birth
}

// sleepers is the list of the sleeping rooms. Only the holder of a name in the room table adds
// or removes that name. mu is never held during I/O, and no other lock is taken under it.
type sleepers struct {
	mu     sync.Mutex
	byName map[string]SleepingRoom
	// lasting counts those that do not make way for a new room.
	lasting int
}

func (l *sleepers) add(room SleepingRoom) (count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byName == nil {
		l.byName = map[string]SleepingRoom{}
	}
	if _, listed := l.byName[room.Name]; !listed && !message.ForOneMatch(room.Name) {
		l.lasting++
	}
	l.byName[room.Name] = room
	return len(l.byName)
}

func (l *sleepers) remove(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, listed := l.byName[name]; listed && !message.ForOneMatch(name) {
		l.lasting--
	}
	delete(l.byName, name)
}

func (l *sleepers) countLasting() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lasting
}

// full also returns the room that has slept longest of those that may make way, or "".
func (l *sleepers) full(limit int) (full bool, oldest string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.byName) < limit {
		return false, ""
	}
	var since time.Time
	for name, room := range l.byName {
		if message.ForOneMatch(name) && (oldest == "" || room.Since.Before(since)) {
			oldest = name
			since = room.Since
		}
	}
	return true, oldest
}

// SleepingRooms returns the rooms that are asleep, the longest asleep first.
func (s *Server) SleepingRooms() []SleepingRoom {
	l := &s.saves.asleep
	l.mu.Lock()
	rooms := slices.Collect(maps.Values(l.byName))
	l.mu.Unlock()
	slices.SortFunc(rooms, func(a, b SleepingRoom) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Name, b.Name)) })
	return rooms
}

// savedForLobby is [gate.SavedRooms]. It looks at the open rooms both before
// and after the sleepers, so that one which wakes or falls asleep meanwhile is not missed.
func (s *Server) savedForLobby() (saved []gate.SavedRoom) {
	if s.saves.folder == nil {
		return nil
	}
	open := s.Rooms()
	var asleep []SleepingRoom
	if s.config.NewRoom != nil { // or no join could wake them
		asleep = s.SleepingRooms()
	}
	s.mu.Lock()
	open = slices.Concat(open, s.rooms.open(), s.saves.stopped)
	s.mu.Unlock()
	for _, room := range open {
		saved = append(saved, gate.SavedRoom{Name: room.Name(), Started: room.birth.Started, Room: room})
	}
	for _, room := range slices.Backward(asleep) {
		saved = append(saved, gate.SavedRoom{Name: room.Name, Started: cmp.Or(room.birth.Started, room.Since)})
	}
	return saved
}

// DiscardRoom deletes the save of a sleeping room, even a damaged one. The next room of that name starts afresh.
func (s *Server) DiscardRoom(name string) error {
	if err := s.discard(name); err != nil {
		return failure(fmt.Errorf("the room %q: %w", name, err))
	}
	return nil
}

// discard holds the name meanwhile, so that no join wakes the room.
func (s *Server) discard(name string) error {
	s.mu.Lock()
	err := errClosed
	if !s.closed {
		err = s.rooms.hold(name)
	}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	defer func() {
		s.refundSave(name)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.rooms.fill(name, nil)
	}()
	folder := s.saves.folder
	if folder == nil {
		return ErrNotAsleep
	}
	if !folder.has(name, asleepSuffix) {
		s.saves.asleep.remove(name) // someone may have moved its file away
		return ErrNotAsleep
	}
	if err := folder.remove(name); err != nil {
		return err
	}
	s.saves.asleep.remove(name)
	return nil
}

func (s *Server) maxSleepers() int {
	return cmp.Or(s.config.MaxSleepingRooms, gate.DefaultMaxSleepingRooms)
}

// noteAsleep lists a room that has fallen asleep, and warns while the list is nine tenths full.
func (s *Server) noteAsleep(room SleepingRoom) {
	count := s.saves.asleep.add(room)
	if limit := s.maxSleepers(); count*10 >= limit*9 && !message.ForOneMatch(room.Name) {
		s.logger.Warn("the sleeping rooms are near their limit; discard some, or raise it", "asleep", count, "limit", limit)
	}
}

// makeSpaceFor keeps a new room from adding to the disk once its opener has its share, or the most rooms
// are asleep. An open room can always fall asleep, so the folder has at most MaxSleepingRooms and MaxRooms together.
func (s *Server) makeSpaceFor(name string, opener netip.Prefix) error {
	folder := s.saves.folder
	if folder == nil || name == gate.DefaultRoom || folder.hasSave(name) {
		return nil
	}
	if !s.chargeSave(name, opener) {
		return errShareOfSaves
	}
	s.saves.makingSpace.Lock()
	defer s.saves.makingSpace.Unlock()
	full, oldest := s.saves.asleep.full(s.maxSleepers())
	if !full {
		return nil
	}
	if oldest == "" {
		s.logger.Error("a new room is refused, since the most rooms are asleep; discard some, or raise the limit", "room", name, "limit", s.maxSleepers())
		return tooManySleepers{}
	}
	switch err := s.discard(oldest); {
	case err == nil:
		s.logger.Warn("a lobby's sleeping match is discarded to make space, since the most rooms are asleep", "room", oldest, "limit", s.maxSleepers())
	case errors.Is(err, ErrRoomExists), errors.Is(err, ErrNotAsleep): // it has woken or gone, which makes space too
	default:
		return fmt.Errorf("the sleeping room %q cannot make way: %w", oldest, err)
	}
	return nil
}
