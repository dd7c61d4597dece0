package record

import (
	"fmt"
	"strings"

	"github.com/tickahead/tickahead/internal/world/schema"
)

// rowPlan says how a stored row becomes one of the running game's.
type rowPlan struct {
	moves []move
	// added is the game's fields that nothing stored goes to.
	added []*schema.Value
}

// move takes one stored value to its field.
type move struct {
	fate
	from, to *schema.Value
	// sameForm says that the lanes of a number mean the same on both sides.
	sameForm bool
	element  rowPlan // of an array or a slice
}

// rowPlanner matches the values of rows by name, and notes what a replay can then not compare.
type rowPlanner struct {
	changes Changes
	Coverage
}

// Coverage is what a replay can compare with its recording.
type Coverage struct {
	// Added is the game's fields and tables that the recording lacks.
	Added []string
	// Lost is what the recording has that is dropped, or converted for good.
	Lost []string
	// lostLanes says that a recorded world cannot be rebuilt whole, and so neither can its hash.
	lostLanes bool
}

// EveryTick reports whether each tick's hash can be checked, and not only the keyframes.
func (c *Coverage) EveryTick() bool { return !c.lostLanes }

// isInternal reports whether Tickahead keeps that value, and not the game.
func isInternal(v *schema.Value) bool { return strings.HasPrefix(v.Name, "(") }

// plan matches a row that was stored under storedPath with the game's under path.
func (p *rowPlanner) plan(storedPath, path string, stored, ours []schema.Value) (plan rowPlan, err error) {
	stored, ours = unrollAlike(stored, ours)
	fields := map[string]*schema.Value{}
	for i := range ours {
		fields[join(path, ours[i].Name)] = &ours[i]
	}
	has := func(path string) bool { return fields[path] != nil }
	taken := map[*schema.Value]bool{}
	for i := range stored {
		oldPath := join(storedPath, stored[i].Name)
		m := move{from: &stored[i], fate: p.changes.followField(oldPath, join(path, stored[i].Name), has)}
		if isInternal(m.from) {
			m.always = nil // a conversion of a whole table is for the game's own fields
		}
		m.to = fields[m.path]
		switch goes := m.found && (m.from.Type == m.to.Type || isScalar(m.from) && isScalar(m.to)); {
		case goes && taken[m.to]:
			return plan, errTwice(m.path)
		case goes:
			taken[m.to] = true
			if err := p.complete(&m, oldPath); err != nil {
				return plan, err
			}
			plan.moves = append(plan.moves, m)
		case isInternal(m.from):
			p.lostLanes = true
		case m.dropped:
			p.lose(oldPath)
		case m.found:
			return plan, errMisfit(m.path, "has the type "+m.from.Type)
		default:
			return plan, errNowhere(oldPath, m.fate)
		}
	}
	for i := range ours {
		if v := &ours[i]; !taken[v] && !isInternal(v) {
			plan.added = append(plan.added, v)
			p.Added = append(p.Added, join(path, v.Name))
		}
	}
	return plan, nil
}

func (p *rowPlanner) lose(path string) {
	p.Lost = append(p.Lost, path)
	p.lostLanes = true
}

func (p *rowPlanner) complete(m *move, oldPath string) (err error) {
	from, to := m.from, m.to
	switch {
	case from.Type == schema.TypeArray, from.Type == schema.TypeSlice:
		m.element, err = p.plan(oldPath, m.path, from.Element, to.Element)
	case from.Type == schema.TypeID:
	case len(m.always) > 0:
		p.lose(oldPath)
	case from.Type != "string":
		m.sameForm = sameForm(from, to)
	}
	return err
}

func sameForm(a, b *schema.Value) bool {
	return a.Type == b.Type && a.Wide == b.Wide && a.Unsigned == b.Unsigned && a.Step == b.Step && a.Scale == b.Scale
}

// maxUnrolled is more elements than a layout places one by one.
const maxUnrolled = 4096

// unrollAlike spells out each array whose elements the other side has one by one. A layout does
// that to an array of large elements, so a new field in them can change which form it takes.
func unrollAlike(a, b []schema.Value) (_, _ []schema.Value) {
	for changed := true; changed; {
		var changedB bool
		a, changed = unrollLike(a, b)
		b, changedB = unrollLike(b, a)
		changed = changed || changedB
	}
	return a, b
}

func unrollLike(values, other []schema.Value) (unrolled []schema.Value, changed bool) {
	spelled := map[string]bool{}
	for _, v := range other {
		for i, c := range v.Name {
			if c == '[' {
				spelled[v.Name[:i]] = true
			}
		}
	}
	for _, v := range values {
		if v.Type != schema.TypeArray || !spelled[v.Name] || v.Count > maxUnrolled {
			unrolled = append(unrolled, v)
			continue
		}
		changed = true
		for i := range v.Count {
			for _, e := range v.Element {
				e.Name = join(fmt.Sprintf("%s[%d]", v.Name, i), e.Name)
				unrolled = append(unrolled, shifted(e, v.First+i*v.Width))
			}
		}
	}
	return unrolled, changed
}

func shifted(v schema.Value, lanes int) schema.Value {
	v.Lane += lanes
	v.First += lanes
	return v
}

// forward fills dst, which is zero, from a stored row.
func (p *rowPlan) forward(dst, src []int32, tables *tableNumbers) error {
	for i := range p.moves {
		if err := p.moves[i].forward(dst, src, tables); err != nil {
			return err
		}
	}
	for _, v := range p.added {
		writeZero(v, dst)
	}
	return nil
}

func (m *move) forward(dst, src []int32, tables *tableNumbers) error {
	switch m.from.Type {
	case schema.TypeID:
		tables.moveID(dst[m.to.Lane:], src[m.from.Lane:])
		return nil
	case schema.TypeArray, schema.TypeSlice:
		return m.forwardElements(dst, src, tables)
	}
	if m.sameForm {
		if counts := countsOf(m.from, src); allows(m.to, counts) {
			putCounts(m.to, dst, counts)
			return nil
		}
	}
	stored := readScalar(m.from, src)
	if m.forwardScalar(dst, stored) {
		return nil
	}
	if !m.dropped {
		return errMisfit(m.path, fmt.Sprint("holds ", stored))
	}
	writeZero(m.to, dst)
	return nil
}

func (m *move) forwardScalar(dst []int32, s scalar) (fits bool) {
	for _, function := range m.always {
		s, fits = s.convert(function)
		if !fits {
			return false
		}
	}
	fits = s.write(m.to, dst, len(m.always) > 0)
	if fits || m.misfit == nil {
		return fits
	}
	s, fits = s.convert(m.misfit)
	return fits && s.write(m.to, dst, true)
}

func (m *move) forwardElements(dst, src []int32, tables *tableNumbers) error {
	from, to := m.from, m.to
	stored := length(from, src)
	kept := min(stored, to.Count)
	if kept < stored && !m.dropped && (from.Type == schema.TypeSlice || !isZero(src[from.First+kept*from.Width:end(from)])) {
		return errMisfit(m.path, fmt.Sprintf("has %d elements", stored))
	}
	if to.Type == schema.TypeSlice {
		dst[to.Lane] = int32(kept)
	}
	for i := range length(to, dst) {
		element := dst[to.First+i*to.Width:]
		if i >= kept {
			for e := range to.Element {
				writeZero(&to.Element[e], element)
			}
		} else if err := m.element.forward(element, src[from.First+i*from.Width:], tables); err != nil {
			return err
		}
	}
	return nil
}

func isZero(lanes []int32) bool {
	for _, lane := range lanes {
		if lane != 0 {
			return false
		}
	}
	return true
}

// back undoes forward, as far as it can, so that a stepped world can be compared with a recorded one.
func (p *rowPlan) back(dst, src []int32, tables *tableNumbers) {
	for i := range p.moves {
		switch m := &p.moves[i]; {
		case m.sameForm:
			putCounts(m.from, dst, countsOf(m.to, src))
		case m.from.Type == schema.TypeID:
			tables.moveID(dst[m.from.Lane:], src[m.to.Lane:])
		case !isScalar(m.from):
			count := min(length(m.to, src), m.from.Count)
			if m.from.Type == schema.TypeSlice {
				dst[m.from.Lane] = src[m.to.Lane]
			}
			for e := range count {
				m.element.back(dst[m.from.First+e*m.from.Width:], src[m.to.First+e*m.to.Width:], tables)
			}
		case len(m.always) == 0:
			readScalar(m.to, src).write(m.from, dst, true)
		}
	}
}
