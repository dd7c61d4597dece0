package snapshot

import (
	"errors"

	"github.com/tickahead/tickahead/internal/entropy"
	"github.com/tickahead/tickahead/internal/wire"
)

// MaxModelBytes bounds a model as it is sent. Real ones take a few kilobytes.
const MaxModelBytes = 128 << 10

// Model is how each lane is predicted, and the odds of what remains. It never
// changes once made, so all of a room's clients share it.
type Model struct {
	odds  *entropy.Model
	lanes []laneModel
	data  []byte
}

type laneModel struct {
	motion motion
	birth  birth
	grid   grid
}

// Bytes returns the model as [Decoder.Install] takes it.
func (m *Model) Bytes() []byte { return m.data }

var errBadModel = errors.New("malformed model")

// writeLanes opens a model: for each public lane a bit that says whether it
// differs from blank, and if so its motion, its birth and, for a float, its grid.
func (f *Format) writeLanes(w *wire.Writer, lanes []laneModel) {
	for t := range f.tables {
		table := &f.tables[t]
		for i, m := range lanes[table.firstLane:][:table.public] {
			if !w.Bool(m != laneModel{}) {
				continue
			}
			w.Bits(uint64(m.motion), 2)
			w.Bits(uint64(m.birth), 2)
			if table.coded[i].Float {
				w.Bits(uint64(m.grid), 4)
			}
		}
	}
}

func (f *Format) readModel(data []byte) (*Model, error) {
	r := wire.NewReader(data)
	m := &Model{lanes: make([]laneModel, f.lanes), data: data}
	for t := range f.tables {
		table := &f.tables[t]
		for i := range table.public {
			if !r.Bool() {
				continue
			}
			lane := &m.lanes[table.firstLane+i]
			lane.motion, lane.birth = motion(r.Bits(2)), birth(r.Bits(2))
			if table.coded[i].Float {
				lane.grid = grid(r.Bits(4))
			}
		}
	}
	m.odds = entropy.ReadModel(&r, f.groups)
	if r.Failed() || len(r.Rest()) > 0 {
		return nil, errBadModel
	}
	return m, nil
}
