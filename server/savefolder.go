package server

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/tickahead/tickahead/internal/sim/record"
)

const (
	saveFolderName = "rooms"
	// A room has a save, a count of the events that have been handled, and for a moment its next save.
	saveSuffix, handledSuffix, draftSuffix = ".save", ".handled", ".draft"
	// asleepSuffix takes the place of saveSuffix while the room sleeps: it has no players, and its events have been handled.
	asleepSuffix = ".asleep" + saveSuffix
	// ownerOnly suits a save, which holds the secret seed and all that players are not sent.
	ownerOnly = 0o600
)

// saveFolder is the saved rooms in a state folder, which the server has locked.
// Each room's files are used by that room alone.
type saveFolder struct {
	dir string
	// fault, if set, is asked before each change to the disk, and can fail it. Tests crash and fill the disk with it.
	fault func(change string) error
}

// base returns the path of a room's files, less their suffixes. A name is a player's text,
// so the hash is what tells rooms apart, and the rest is for people. It must never change.
func (f *saveFolder) base(room string) string {
	const maxHint = 32
	hint := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(room))
	hash := sha256.Sum256([]byte(room))
	return filepath.Join(f.dir, fmt.Sprintf("room-%.*s-%x", maxHint, hint, hash[:16]))
}

func (f *saveFolder) change(name string, apply func() error) error {
	if f.fault != nil {
		if err := f.fault(name); err != nil {
			return err
		}
	}
	return apply()
}

// savedRoom is a room that was open when its server stopped.
type savedRoom struct {
	name        string
	hasAccounts bool
}

func hasAccounts(file *record.SaveFile) bool {
	return slices.ContainsFunc(file.Players, func(p record.Player) bool { return p.Account != "" }) ||
		slices.ContainsFunc(file.Events, func(e record.Event) bool { return e.Leaver != "" })
}

// list checks the save of each room that was open, and tells asleep of the others. It clears away what a crash has left.
func (f *saveFolder) list(asleep func(SleepingRoom, error)) (rooms []savedRoom, err error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(f.dir)
	if err := errors.Join(err, syncFolder(filepath.Dir(f.dir))); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(f.dir, entry.Name())
		switch {
		case strings.HasSuffix(path, draftSuffix):
			_ = os.Remove(path) // or the next save does
		case strings.HasSuffix(path, asleepSuffix):
			asleep(f.describeSleeper(path))
		case strings.HasSuffix(path, saveSuffix):
			file, err := f.readPath(path)
			if err != nil {
				return nil, errUnusable(path, err)
			}
			if file.Closed && len(file.Events) == 0 {
				_ = f.remove(file.Header.Room) // or the next start does
			} else {
				rooms = append(rooms, savedRoom{file.Header.Room, hasAccounts(file)})
			}
		}
	}
	return rooms, nil
}

// describeSleeper reads no world, so that a start does not wait for the sleepers' sizes.
func (f *saveFolder) describeSleeper(path string) (SleepingRoom, error) {
	in, err := os.Open(path)
	if err != nil {
		return SleepingRoom{}, errUnusable(path, err)
	}
	defer func() { _ = in.Close() }() // it was only read
	info, statErr := in.Stat()
	header, err := record.HeaderOfSave(in)
	if err := cmp.Or(statErr, err, f.checkPath(path, header.Room)); err != nil {
		return SleepingRoom{}, errUnusable(path, err)
	}
	return SleepingRoom{Name: header.Room, Since: info.ModTime(), Bytes: info.Size(), birth: header.Birth}, nil
}

func (f *saveFolder) checkPath(path, room string) error {
	if base := f.base(room); path != base+saveSuffix && path != base+asleepSuffix {
		return fmt.Errorf("it is of the room %q, whose save is named %s; keep copies in another folder", room, filepath.Base(base+saveSuffix))
	}
	return nil
}

// has reports whether a room may have that file. One that cannot be looked at must not pass for missing.
func (f *saveFolder) has(room, suffix string) bool {
	_, err := os.Lstat(f.base(room) + suffix)
	return !errors.Is(err, fs.ErrNotExist)
}

func (f *saveFolder) hasSave(room string) bool {
	return f.has(room, saveSuffix) || f.has(room, asleepSuffix)
}

// putToSleep marks the save of a room that need not be opened at a start.
func (f *saveFolder) putToSleep(room string) (SleepingRoom, error) {
	info, err := os.Stat(f.base(room) + saveSuffix)
	if err != nil {
		return SleepingRoom{}, err
	}
	return SleepingRoom{Name: room, Since: info.ModTime(), Bytes: info.Size()}, f.rename(room, saveSuffix, asleepSuffix)
}

// wake undoes putToSleep, if need be. It comes before a room's first save.
func (f *saveFolder) wake(room string) error {
	if !f.has(room, asleepSuffix) {
		return nil
	}
	return f.rename(room, asleepSuffix, saveSuffix)
}

func (f *saveFolder) rename(room, fromSuffix, toSuffix string) error {
	base := f.base(room)
	if err := f.change("rename", func() error { return atomic.ReplaceFile(base+fromSuffix, base+toSuffix) }); err != nil {
		return err
	}
	return f.sync()
}

func errUnusable(path string, cause error) error {
	return fmt.Errorf("the save %q cannot be restored, and is left as it is: %w", path, cause)
}

// read returns a room's save, less the events that have been handled since, or nil if it has none.
func (f *saveFolder) read(room string) (file *record.SaveFile, path string, err error) {
	path = f.base(room) + saveSuffix
	switch awake, asleep := f.has(room, saveSuffix), f.has(room, asleepSuffix); {
	case awake && asleep:
		return nil, path, errUnusable(path, fmt.Errorf("its room also has a save that ends in %s; move one of them away", asleepSuffix))
	case asleep:
		path = f.base(room) + asleepSuffix
	case !awake:
		return nil, "", nil
	}
	file, err = f.readPath(path)
	if err != nil {
		return nil, path, errUnusable(path, err)
	}
	return file, path, nil
}

func (f *saveFolder) readPath(path string) (*record.SaveFile, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }() // it was only read
	file, err := record.ReadSave(in)
	if err != nil {
		return nil, err
	}
	if err := f.checkPath(path, file.Header.Room); err != nil {
		return nil, err
	}
	if len(file.Events) == 0 {
		return file, nil
	}
	handled, err := readHandled(f.base(file.Header.Room) + handledSuffix)
	file.SkipEvents(handled)
	return file, err
}

// write replaces a room's save. Whenever it fails or the machine stops, the old one or the new is there, whole.
func (f *saveFolder) write(writer *record.SaveWriter, save *record.Save) error {
	base := f.base(save.Name)
	draft := base + draftSuffix
	_ = os.Remove(draft) // so that the new one has its own mode
	out, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
	if err != nil {
		return err
	}
	err = writer.Write(checkedWriter{f, out}, save)
	if err == nil {
		err = f.change("sync", out.Sync)
	}
	err = errors.Join(err, out.Close())
	if err == nil {
		err = f.change("rename", func() error { return atomic.ReplaceFile(draft, base+saveSuffix) })
	}
	if err != nil {
		_ = os.Remove(draft) // it may be what fills the disk
		return err
	}
	return f.sync()
}

type checkedWriter struct {
	folder *saveFolder
	to     io.Writer
}

func (w checkedWriter) Write(data []byte) (n int, err error) {
	err = w.folder.change("write", func() (err error) {
		n, err = w.to.Write(data)
		return err
	})
	return n, err
}

func (f *saveFolder) sync() error {
	return f.change("sync the folder", func() error { return syncFolder(f.dir) })
}

// syncFolder makes a new name in dir outlast a power cut. On Windows the rename has done that.
func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// remove deletes a room's files. The save goes first, or its events would count as unhandled.
func (f *saveFolder) remove(room string) error {
	for _, suffix := range []string{asleepSuffix, saveSuffix, handledSuffix} {
		if !f.has(room, suffix) {
			continue
		}
		err := f.change("remove", func() error { return os.Remove(f.base(room) + suffix) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := f.sync(); err != nil {
			return err
		}
	}
	return nil
}

// writeHandled notes how many of a room's events have been handled: the count, and its checksum.
// It writes in place, which takes no room on a full disk and is whole after any kill.
func (f *saveFolder) writeHandled(room string, count uint64, durable bool) error {
	out, err := os.OpenFile(f.base(room)+handledSuffix, os.O_WRONLY|os.O_CREATE, ownerOnly)
	if err != nil {
		return err
	}
	data := binary.LittleEndian.AppendUint64(nil, count)
	_, err = checkedWriter{f, out}.Write(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
	if err == nil && durable {
		err = f.change("sync", out.Sync)
	}
	return errors.Join(err, out.Close())
}

// readHandled gives 0 for a count that has not been written, as beside a save that was copied here.
func readHandled(path string) (uint64, error) {
	const countBytes = 8
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(data) == 0:
		return 0, nil
	case err != nil:
		return 0, err
	case len(data) != countBytes+crc32.Size || crc32.ChecksumIEEE(data[:countBytes]) != binary.LittleEndian.Uint32(data[countBytes:]):
		return 0, fmt.Errorf("%q is damaged; if you delete it, the save's server events are all handled again", path)
	}
	return binary.LittleEndian.Uint64(data), nil
}
