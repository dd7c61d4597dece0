package bind

import (
	"errors"
	"reflect"
	"strings"
	"unsafe"

	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

var errNotQuaternion = errors.New("the tag rotation needs four floats in a row, x, y, z and w; on a heading, give angle beside it")

// isQuaternion reports whether the tags make their numbers parts of quaternions.
func (t *tags) isQuaternion() bool { return t.has("rotation") && !t.has("angle") }

// checkQuaternionArray refuses an array of numbers that is tagged as a quaternion, and is more than four long.
func checkQuaternionArray(array reflect.Type, all tags) error {
	element := array.Elem().Kind()
	holdsFloats := element == reflect.Float32 || element == reflect.Float64
	if all.isQuaternion() && holdsFloats && array.Len() > 4 {
		return errNotQuaternion
	}
	return nil
}

// findQuaternions groups the parts of a table's quaternions in fours.
func findQuaternions(table *schema.Table, fields []schema.Field) (found []schema.QuaternionField, err error) {
	pathOf := func(blend int) string { return fields[table.Lanes[table.Blends[blend].Lane].Field-1].Path }
	for first := 0; first < len(table.Blends); first++ {
		if !table.Blends[first].InQuaternion() {
			continue
		}
		if !areQuaternion(table.Blends[first:]) {
			return nil, blame(pathOf(first), errNotQuaternion)
		}
		// Some libraries, such as mathgl and gonum, put w first.
		wFirst := namesW(pathOf(first)) && !namesW(pathOf(first+3))
		found = append(found, schema.QuaternionField{First: first, WFirst: wFirst})
		first += 3
	}
	return found, nil
}

// namesW reports whether a field's path ends as that of a quaternion's w does: W, RotW or Real, say.
func namesW(path string) bool {
	path = strings.ToLower(path)
	return strings.HasSuffix(path, "w") || strings.HasSuffix(path, "real")
}

// areQuaternion reports whether the first four blends are parts of a quaternion, with no other field between them.
func areQuaternion(blends []schema.Blend) bool {
	if len(blends) < 4 {
		return false
	}
	next := blends[0].Lane
	for _, b := range blends[:4] {
		if !b.InQuaternion() || b.Lane != next {
			return false
		}
		next++
		if b.Wide {
			next++
		}
	}
	return true
}

// ShowFrame makes the world a view of one tick. That is Load, with each quaternion at length 1.
func (w *World) ShowFrame(frame *state.Frame) {
	w.Load(frame)
	for t := range w.stores {
		rows := &frame.Tables[t]
		switch {
		case len(w.game.Schema.Tables[t].Quaternions) == 0:
		case w.stores[t] == nil:
			w.storeQuaternions(t, w.value, rows.Values)
		default:
			entries := w.stores[t].Entries()
			for i := range entries {
				w.storeQuaternions(t, w.stores[t].Row(&entries[i]), rows.Row(i))
			}
		}
	}
}

func (w *World) storeQuaternions(t int, base unsafe.Pointer, row []int32) {
	table := &w.game.Schema.Tables[t]
	for _, field := range table.Quaternions {
		var parts [4]float64
		schema.QuaternionField{WFirst: field.WFirst}.Set(parts[:], field.Read(table, row))
		storeBlends(w.game.layout.parts[t].blends[field.First:][:4], base, row, parts[:], nil)
	}
}
