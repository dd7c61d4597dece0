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
	twin   uint8 // for likeTwin: how many coded lanes earlier
	grid   grid
	lead   lead
}

// Bytes returns the model as [Decoder.Install] takes it.
func (m *Model) Bytes() []byte { return m.data }

var errBadModel = errors.New("malformed model")

// writeLanes opens a model: for each public lane a bit that says whether it
// differs from blank, and if so its motion, its birth and any twin, for a float
// its grid, and a bit that says whether its lead follows.
func (f *Format) writeLanes(w *wire.Writer, lanes []laneModel) {
	for t := range f.tables {
		table := &f.tables[t]
		for i, m := range lanes[table.firstLane:][:table.public] {
			if !w.Bool(m != laneModel{}) {
				continue
			}
			w.Bits(uint64(m.motion), 2)
			if w.Uint(uint64(m.birth), 1); m.birth == likeTwin {
				w.Bits(uint64(m.twin), backBits)
			}
			if table.coded[i].Float {
				w.Bits(uint64(m.grid), 4)
			}
			if w.Bool(m.lead.back != 0) {
				w.Bits(uint64(m.lead.back), backBits)
				w.Bool(m.lead.motion == hold)
				w.Int(int64(m.lead.weight), weightShift)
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
			if r.Bool() {
				m.lanes[table.firstLane+i] = table.readLane(&r, i)
			}
		}
	}
	m.odds = entropy.ReadModel(&r, f.groups)
	if r.Failed() || len(r.Rest()) > 0 {
		return nil, errBadModel
	}
	return m, nil
}

func (t *tableFormat) readLane(r *wire.Reader, i int) (m laneModel) {
	m.motion, m.birth = motion(r.Bits(2)), birth(r.Uint(1, uint64(births-1)))
	if m.birth == likeTwin {
		m.twin = uint8(r.Bits(backBits))
	}
	if t.coded[i].Float {
		m.grid = grid(r.Bits(4))
	}
	if r.Bool() {
		if m.lead.back = uint8(r.Bits(backBits)); r.Bool() {
			m.lead.motion = hold
		}
		m.lead.weight = int32(r.Int(weightShift, maxWeight))
	}
	if int(max(m.twin, m.lead.back)) > i {
		r.Fail()
	}
	return m
}
