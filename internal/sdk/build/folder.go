package build

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/generate"
)

// Write puts a client into a folder. It changes no file if that would replace one of the user's, or if it
// fails, since types and a binary from two runs do not work together.
func Write(dir string, files generate.Files) error {
	if err := checkNoneIsTheUsers(dir, files); err != nil {
		return err
	}
	lost, err := lostTypes(dir, files)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// A rename cannot leave its disk. Godot, Go and Vite pass over a folder whose name starts with a dot.
	scratch, err := os.MkdirTemp(dir, "."+scratchPrefix)
	if err != nil {
		return err
	}
	s := &swap{dir: dir, scratch: scratch}
	err = s.apply(files, lost)
	if err != nil {
		if undoErr := s.undo(); undoErr != nil {
			return fmt.Errorf("%w; the earlier files are left in %q: %w", err, scratch, undoErr)
		}
	}
	_ = os.RemoveAll(scratch) // Windows keeps a library that is in use
	return err
}

// checkNoneIsTheUsers knows a text by its mark, and a binary by a marked text beside it.
func checkNoneIsTheUsers(dir string, files generate.Files) error {
	var foreign, binaries []string
	isOurFolder := false
	for _, name := range slices.Sorted(maps.Keys(files)) {
		old, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !isMarked(files[name]):
			binaries = append(binaries, name)
		case isMarked(old):
			isOurFolder = true
		default:
			foreign = append(foreign, name)
		}
	}
	if !isOurFolder {
		foreign = append(foreign, binaries...)
	}
	if len(foreign) > 0 {
		return fmt.Errorf("%q has %s, which this command did not write; give another folder", dir, strings.Join(foreign, ", "))
	}
	return nil
}

func isMarked(file []byte) bool {
	const heading = 512
	return bytes.Contains(file[:min(len(file), heading)], []byte(generate.Mark))
}

// lostTypes returns an add-on's scripts for types that the game has lost, which Godot could not
// parse, and the files in which Godot has their IDs. A client in another language loses none.
func lostTypes(dir string, files generate.Files) (lost []string, _ error) {
	const folder = generate.GodotTypes + "/"
	if !slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return strings.HasPrefix(name, folder) }) {
		return nil, nil
	}
	scripts, _ := fs.Glob(os.DirFS(dir), folder+"*.gd") // the pattern is well formed
	for _, name := range scripts {
		old, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if files[name] == nil && isMarked(old) {
			lost = append(lost, name, name+".uid")
		}
	}
	return lost, nil
}

// swap replaces a folder's files by renames, which it can undo. The old files go to scratch.
type swap struct {
	dir, scratch string
	// renames has the old and the new path of each so far.
	renames [][2]string
}

func (s *swap) apply(files generate.Files, lost []string) error {
	names := slices.Sorted(maps.Keys(files))
	staged := func(i int) string { return filepath.Join(s.scratch, fmt.Sprint("new", i)) }
	for i, name := range names {
		if err := os.WriteFile(staged(i), files[name], 0o644); err != nil {
			return err
		}
	}
	// The lost go first, since a disk that ignores case may take a new name for one of theirs.
	for _, name := range lost {
		if err := s.setAside(filepath.Join(s.dir, name)); err != nil {
			return err
		}
	}
	for i, name := range names {
		if err := s.replace(filepath.Join(s.dir, name), staged(i)); err != nil {
			return err
		}
	}
	return nil
}

func (s *swap) replace(path, staged string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := s.setAside(path); err != nil {
		return err
	}
	return s.rename(staged, path)
}

// setAside does nothing if there is no such file.
func (s *swap) setAside(path string) error {
	err := s.rename(path, filepath.Join(s.scratch, fmt.Sprint("old", len(s.renames), "-", filepath.Base(path))))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s *swap) rename(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		s.renames = append(s.renames, [2]string{from, to})
	}
	return err
}

func (s *swap) undo() (err error) {
	for _, paths := range slices.Backward(s.renames) {
		err = errors.Join(err, os.Rename(paths[1], paths[0]))
	}
	return err
}
