package lobby

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/message"
)

const homesFileName, homesFormat = "saved-rooms.json", 1

const homesLockName = "saved-rooms.lock"

// maxHomesBytes holds the names of about three million rooms, if each is as long as it can be.
const maxHomesBytes = 256 << 20

const forgetHomes = "delete it to forget the saved rooms of servers that are down"

var errHomesInUse = errors.New("another lobby keeps its own in this state folder; give each a folder, or both one store")

// storedHomes is the file's content. Later releases must read it, so it shares no type with the heartbeat.
type storedHomes struct {
	Format  int          `json:"format"`
	Servers []storedHome `json:"servers"`
}

type storedHome struct {
	ID      string           `json:"id"`
	Game    string           `json:"game"`
	Region  string           `json:"region"`
	Address string           `json:"address"`
	Key     string           `json:"key"`
	Heard   time.Time        `json:"heard"`
	Rooms   map[string]int64 `json:"rooms"`
}

// readHomes returns what an earlier lobby left in a state folder, if there is one.
func readHomes(dir string, limit int) ([]*directory.Server, error) {
	if dir == "" {
		return nil, nil
	}
	path := filepath.Join(dir, homesFileName)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%q is over %d bytes, which is more than a lobby writes; %s", path, limit, forgetHomes)
	}
	homes, err := parseHomes(data)
	if err != nil {
		return nil, fmt.Errorf("%q cannot be read: %w; %s", path, err, forgetHomes)
	}
	return homes, nil
}

func parseHomes(data []byte) (homes []*directory.Server, err error) {
	var stored storedHomes
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &stored); err != nil {
		return nil, err
	}
	if stored.Format != homesFormat {
		return nil, fmt.Errorf("its format is %d, and this release reads %d", stored.Format, homesFormat)
	}
	now := time.Now()
	for i, s := range stored.Servers {
		// If the clock has gone back, the server's next run must still count as the later one.
		heard := now.Add(-min(max(now.Sub(s.Heard), 1), 2*directory.MaxAbsence))
		contact := message.Contact{Address: s.Address, Key: s.Key}
		home := directory.NewHome(message.Description{ID: s.ID, Game: s.Game, Region: s.Region, Contact: contact}, s.Rooms, clock.Instant(heard.UnixNano()))
		if err := home.Check(); err != nil {
			return nil, fmt.Errorf("servers[%d]: %w", i, err)
		}
		homes = append(homes, home)
	}
	return homes, nil
}

// homesFile keeps a directory's homes in a state folder. With no folder it does nothing.
type homesFile struct {
	dir string
	// limit is the most bytes that readHomes takes.
	limit int
	// shared says that the lobby has a store, so that another which writes the file knows the same.
	shared bool
	logger *slog.Logger
	// lock is nil until there is something to write.
	lock    *flock.Flock
	failing bool
}

// keep logs the first of a run of failures.
func (f *homesFile) keep(homes []*directory.Server) {
	if f.dir == "" {
		return
	}
	err := f.write(homes)
	if f.shared && errors.Is(err, errHomesInUse) {
		return
	}
	if err != nil && !f.failing {
		f.logger.Error("the lobby cannot note which servers have saved which rooms; trying again", "error", err)
	}
	f.failing = err != nil
}

// write leaves the old file or the new one, whole. A lobby whose servers save nothing writes nothing.
func (f *homesFile) write(homes []*directory.Server) error {
	path := filepath.Join(f.dir, homesFileName)
	if _, err := os.Stat(path); len(homes) == 0 && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := f.claim(); err != nil {
		return err
	}
	if len(homes) == 0 {
		return os.Remove(path)
	}
	stored := storedHomes{Format: homesFormat}
	for _, s := range homes {
		stored.Servers = append(stored.Servers, storedHome{
			ID: s.ID, Game: s.Game, Region: s.Region, Address: s.Address, Key: s.Key, Heard: timeOf(s.HeardAt), Rooms: s.Saved,
		})
	}
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	if len(data) > f.limit {
		return fmt.Errorf("%q would be over %d bytes", path, f.limit)
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// claim takes the file until close, since two lobbies would undo each other's writes.
func (f *homesFile) claim() error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	if f.lock == nil {
		f.lock = flock.New(filepath.Join(f.dir, homesLockName))
	}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		return errHomesInUse
	}
	return err
}

func (f *homesFile) close() {
	if f.lock != nil {
		_ = f.lock.Close() // nothing was written to it
	}
}
