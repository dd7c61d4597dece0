package record

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/world/step"
)

// Changes is a game's word on the stored values that have nowhere to go.
type Changes []step.Change

// ChangesOf opens Game.Changes.
func ChangesOf(public []tickahead.Change) (changes Changes) {
	for _, c := range public {
		var opened step.Change
		if content := step.Unbox(&c); content != nil {
			opened = *content
		}
		changes = append(changes, opened)
	}
	return changes
}

func (changes Changes) check() error {
	for i, c := range changes {
		if c.From == "" || c.Convert != nil && (c.To == "" || reflect.ValueOf(c.Convert).IsNil()) {
			return fmt.Errorf("Game.Changes[%d] lacks a path or its function", i)
		}
	}
	return nil
}

// fate is what becomes of one stored table, kind or field.
type fate struct {
	// path is where it goes, if found.
	path  string
	found bool
	// dropped lets it be lost, or whatever part of it does not fit.
	dropped bool
	// always are the conversions of its every value, and misfit that of a value which still does not fit.
	always []any
	misfit any
}

// follow takes a path through the changes, in order, until the game has it.
func (changes Changes) follow(path string, has func(path string) bool) fate {
	f := fate{path: path, found: has(path)}
	for _, c := range changes {
		moved, covered := movePath(f.path, c.From, c.To)
		switch {
		case !covered:
		case c.To == "":
			f.dropped = true
		case c.To == c.From:
			f.misfit = c.Convert
		case !f.found:
			f.path = moved
			f.found = has(moved)
			if c.Convert != nil {
				f.always = append(f.always, c.Convert)
				f.misfit = nil // it was for values in the old units
			}
		}
	}
	return f
}

// followField is follow for a field whose table, kind or array may have been renamed, which gives it two paths.
// The stored one meets every change in order. The present one is for a change that is listed before that renaming.
func (changes Changes) followField(stored, present string, has func(path string) bool) fate {
	f := changes.follow(stored, has)
	other := changes.follow(present, has)
	dropped := f.dropped || other.dropped
	if other.found && !f.found {
		f = other
	}
	f.dropped = dropped
	if f.misfit == nil && f.path == other.path {
		f.misfit = other.misfit
	}
	return f
}

// movePath reports whether path is from or lies inside it, and if so puts to in from's
// place. The indices of an array stay where they are, so a change need not name them.
func movePath(path, from, to string) (moved string, covered bool) {
	parts := strings.Split(path, ".")
	oldParts := strings.Split(from, ".")
	newParts := strings.Split(to, ".")
	if len(parts) < len(oldParts) {
		return "", false
	}
	for i, old := range oldParts {
		indices, ok := strings.CutPrefix(parts[i], old)
		if !ok || indices != "" && indices[0] != '[' {
			return "", false
		}
		at := min(i, len(newParts)-1)
		if i == len(oldParts)-1 {
			at = len(newParts) - 1
		}
		newParts[at] += indices
	}
	return strings.Join(append(newParts, parts[len(oldParts):]...), "."), true
}

// errNowhere advises on the path that the changes have led to, since a further one goes at the end of their list.
func errNowhere(stored string, f fate) error {
	return fmt.Errorf("%w, or of another build: it has %s, which this game lacks; add tickahead.Dropped(%q) or a Renamed to Game.Changes", ErrOtherGame, stored, f.path)
}

func errMisfit(path, what string) error {
	return fmt.Errorf("%w, or of another build: %s %s, which does not fit this game's; make room for it, or add tickahead.Dropped(%q) or a Converted to Game.Changes", ErrOtherGame, path, what, path)
}

func errTwice(path string) error {
	return fmt.Errorf("%w, or of another build: with Game.Changes it has %s twice", ErrOtherGame, path)
}
