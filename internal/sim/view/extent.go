package view

import (
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// extents is a picture's Extents. The tag wrap=N does not say whether a world runs from 0 to N or
// is centred on zero, so the step's own values have to.
type extents [][]state.Extent

func newExtents(s *schema.Schema) extents {
	e := make(extents, len(s.Tables))
	for t := range s.Tables {
		if blends := s.Tables[t].Blends; slices.ContainsFunc(blends, wraps) {
			e[t] = make([]state.Extent, len(blends))
		}
	}
	return e
}

func wraps(b schema.Blend) bool { return b.Position && b.Period != 0 }

// measureExtents takes in the frames that the picture's moments read. A client keeps what its earlier
// pictures have shown. A server starts afresh, since a look-back must depend on nothing but those frames.
func (c *Composer) measureExtents() {
	for t, extents := range c.extents {
		if len(extents) == 0 {
			continue
		}
		if c.tracks == nil {
			clear(extents)
		}
		for i := range c.moments {
			if m := &c.moments[i]; !m.tracked {
				c.widenExtents(t, m.shown)
				c.widenExtents(t, m.other.tick)
			}
		}
	}
}

func (c *Composer) widenExtents(t int, tick ident.Tick) {
	c.reader.Open(c.frames, tick, t)
	for part := c.reader.Next(); part != nil; part = c.reader.Next() {
		widen(c.extents[t], c.schema.Tables[t].Blends, part)
	}
}

func widen(extents []state.Extent, blends []schema.Blend, rows *state.Rows) {
	for b, blend := range blends {
		extent := &extents[b]
		for i := 0; wraps(blend) && i < len(rows.IDs); i++ {
			// Unlike min and max, these comparisons pass over a NaN.
			switch v := blend.Value(rows.Row(i)); {
			case v < extent.Least:
				extent.Least = v
			case v > extent.Most:
				extent.Most = v
			}
		}
	}
}
