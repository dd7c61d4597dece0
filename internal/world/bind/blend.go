package bind

import (
	"errors"
	"math"
	"reflect"
	"unsafe"

	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// blend is a field that the view blends, and where it is in its Go value.
type blend struct {
	schema.Blend
	field op
	// The range that its tags or its type give it.
	lowest, highest float64
	// seam is where the world begins, for a position that wraps and has just one of min and max.
	seam    float64
	hasSeam bool
	// seamFollowsStep is for one that has neither.
	seamFollowsStep bool
}

func newBlend(o op, lane int, all tags) (blend, error) {
	b := blend{field: o, lowest: o.lowest, highest: o.highest}
	b.Blend = schema.Blend{Axis: o.axis(lane), Position: all.has("pos"), Rotation: all.has("rotation")}
	if !o.isFloatBits() {
		b.lowest, b.highest = float64(o.low)*b.Unit, float64(o.high)*b.Unit
	}
	var err error
	switch {
	case all.has("wrap") && !b.Position:
		err = errors.New("the tag wrap needs pos beside it; for an angle, write angle=N")
	case b.Position && all.has("angle"):
		err = errors.New("a field cannot be both pos and angle")
	case b.Position && b.Rotation:
		err = errors.New("a field cannot be both pos and rotation")
	case all.has("wrap"):
		b.setWrap(all)
	case all.has("angle"):
		err = b.setAngle(all)
	case b.Rotation && o.kind == opInteger:
		err = errNotQuaternion
	case b.Rotation:
		// A clamp would change the rotation, and its length.
		b.lowest, b.highest = -1, 1
	}
	return b, err
}

func (b *blend) setAngle(all tags) error {
	switch {
	case all.period != nil:
		b.Period = all.period.value()
	case b.field.kind == opInteger:
		return errors.New("an integer angle needs the size of a full turn, such as angle=360")
	default:
		b.Period = 2 * math.Pi
	}
	return nil
}

func (b *blend) setWrap(all tags) {
	b.Period = all.wrap.value()
	b.hasSeam = (all.min == nil) != (all.max == nil)
	b.seamFollowsStep = all.min == nil && all.max == nil
	switch {
	case all.min != nil:
		b.seam = all.min.value()
	case all.max != nil:
		b.seam = all.max.value() - b.Period
	}
}

// shifted returns the blend of a value that lies further into its row and its Go value.
func (b blend) shifted(lanes int, bytes uintptr) blend {
	b.Lane += lanes
	b.field.offset += bytes
	return b
}

func (b *blend) store(base unsafe.Pointer, row []int32, v float64, extent state.Extent) {
	isInteger := b.field.kind == opInteger
	if isInteger {
		v = math.Round(v)
	}
	if b.hasSeam || b.seamFollowsStep {
		v = b.wrapped(v, b.Value(row), extent)
	}
	if b.Period != 0 && (v < b.lowest || v > b.highest) {
		v = b.turnIntoRange(v)
	}
	v = min(max(v, b.lowest), b.highest)
	switch at := unsafe.Add(base, b.field.offset); {
	case !isInteger:
		b.field.storeFloat(at, v)
	case math.Abs(v) < maxExactCount: // a larger one keeps the value of its tick
		storeInteger(b.field.number.kind, at, int64(v))
	}
}

// findSeam returns where the world begins. If the tags do not say, that is at zero or half a
// period before it, whichever holds the step's values. If neither does, it is not known.
func (b *blend) findSeam(extent state.Extent) (seam float64, known bool) {
	if b.hasSeam {
		return b.seam, true
	}
	for _, seam := range [...]float64{0, -b.Period / 2} {
		if extent.Least >= seam && extent.Most <= seam+b.Period {
			return seam, true
		}
	}
	return 0, false
}

// wrapped brings a position into the world, if the step keeps it there. stepped is its value in a tick nearby.
func (b *blend) wrapped(v, stepped float64, extent state.Extent) float64 {
	seam, known := b.findSeam(extent)
	end := seam + b.Period
	// Rounding to the field's step can leave a value at the very end.
	if isInside := known && stepped >= seam && stepped <= end; !isInside {
		return stepped + b.Between(stepped, v)
	}
	v -= float64(math.Floor((v-seam)/b.Period) * b.Period)
	if b.field.number.kind == reflect.Float32 {
		v = float64(float32(v))
	}
	if v >= end { // by rounding
		return seam
	}
	return v
}

// turnIntoRange returns an angle, or a position that wraps, that is outside the field's range, turned by
// whole turns to lie inside it or, failing that, as near to it as can be.
func (b *blend) turnIntoRange(v float64) float64 {
	edge := min(max(v, b.lowest), b.highest)
	near := edge + b.Between(edge, v)
	far := near + math.Copysign(b.Period, edge-near)
	beyond := func(v float64) float64 { return max(b.lowest-v, v-b.highest, 0) }
	if beyond(far) < beyond(near) {
		return far
	}
	return near
}

// Show makes the world equal to a picture. It is for looking at, and not for stepping.
func (w *World) Show(picture *state.Picture) {
	for t := range picture.Tables {
		w.ShowTable(picture, t)
	}
}

// ShowTable is Show for one table.
func (w *World) ShowTable(picture *state.Picture, t int) {
	rows := &picture.Tables[t]
	w.loadTable(t, rows)
	blends := w.game.layout.parts[t].blends
	if len(blends) == 0 {
		return
	}
	values := picture.Blended[t]
	if w.stores[t] == nil {
		storeBlends(blends, w.value, rows.Values, values, picture.Extents[t])
		return
	}
	entries := w.stores[t].Entries()
	for i := range entries {
		storeBlends(blends, w.stores[t].Row(&entries[i]), rows.Row(i), values[i*len(blends):], picture.Extents[t])
	}
}

// ShowEntity is Show for the i-th of the entities that SetEntities has given table t.
func (w *World) ShowEntity(t, i int, row []int32, blended []float64, extents []state.Extent) {
	part := &w.game.layout.parts[t]
	store := w.stores[t]
	entity := store.Row(&store.Entries()[i])
	w.writer.write(part.ops, entity, row)
	storeBlends(part.blends, entity, row, blended, extents)
}

func storeBlends(blends []blend, base unsafe.Pointer, row []int32, values []float64, extents []state.Extent) {
	for i := range blends {
		var extent state.Extent
		if len(extents) > 0 {
			extent = extents[i]
		}
		blends[i].store(base, row, values[i], extent)
	}
}

func describeBlends(blends []blend) (described []schema.Blend) {
	for _, b := range blends {
		described = append(described, b.Blend)
	}
	return described
}
