package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

// Mapping turns a file's rows into those of the running game, which may be another build.
//
// [Header.MapTo] matches the tables and fields by name, once, and fails if one has nowhere
// to go. World and Input then convert rows, and fail on a value that does not fit. Back is
// the reverse of World, with which a replay checks its steps. It is not safe for concurrent use.
type Mapping struct {
	rowPlanner
	// Same says that the file's worlds and inputs have the game's own layout.
	Same bool

	stored, ours *Header
	input        rowPlan
	// globals is for the rows of all the fixed tables, end to end, since a field can move from one to another.
	globals          rowPlan
	entities         []tablePlan
	toOurs, toStored tableNumbers
	// rebuilt, storedGlobals and ourGlobals are scratch.
	rebuilt                   *state.Frame
	storedGlobals, ourGlobals []int32
}

type tablePlan struct {
	fate
	from, to int
	row      rowPlan
}

// tableNumbers has each table's number on the other side, or noTable.
type tableNumbers [maxTables]int

const noTable = -1

func (n *tableNumbers) serial(serial uint32) uint32 {
	return uint32(n[serial>>ident.TableShift])<<ident.TableShift | serial&(1<<ident.TableShift-1)
}

// moveID copies the lanes of an ID. One of a table that the other side lacks stays zero.
func (n *tableNumbers) moveID(dst, src []int32) {
	serial := uint32(src[idLanes-1])
	if n[serial>>ident.TableShift] != noTable {
		copy(dst[:idLanes], src)
		dst[idLanes-1] = int32(n.serial(serial))
	}
}

// MapTo matches the file's world and input with the game's.
func (h *Header) MapTo(game *bind.Game, changes Changes) (m *Mapping, err error) {
	ours, _ := describe(game)
	// The header's JSON has replaced any bytes of a name that are not UTF-8, so do the same to ours.
	if h.Game != string([]rune(ours.Game)) {
		return nil, fmt.Errorf("%w: %.128q, and this is %q", ErrOtherGame, h.Game, ours.Game)
	}
	if err := changes.check(); err != nil {
		return nil, err
	}
	m = &Mapping{rowPlanner: rowPlanner{changes: changes}, stored: h, ours: &ours}
	m.Same = sameJSON(h.Tables, ours.Tables) && sameJSON(h.Input, ours.Input)
	m.input, err = m.plan("Input", "Input", h.Input.Values, ours.Input.Values)
	if err != nil {
		return nil, err
	}
	storedValues, storedWidth := joinFixed(h.Tables)
	ourValues, ourWidth := joinFixed(ours.Tables)
	m.storedGlobals = make([]int32, storedWidth)
	m.ourGlobals = make([]int32, ourWidth)
	m.globals, err = m.plan("World", "World", storedValues, ourValues)
	if err != nil {
		return nil, err
	}
	return m, m.planTables()
}

// sameJSON compares what a file would hold of two layouts.
func sameJSON(a, b any) bool {
	textA, _ := json.Marshal(a) // a layout cannot fail
	textB, _ := json.Marshal(b)
	return bytes.Equal(textA, textB)
}

// joinFixed returns the values of the fixed tables as if they were one row.
func joinFixed(tables []Table) (values []schema.Value, width int) {
	teleports := 0
	for _, table := range tables {
		if !table.Fixed {
			continue
		}
		for _, v := range table.Values {
			if v.Name == teleportName {
				teleports++
				v.Name = fmt.Sprint(teleportName, teleports)
			}
			values = append(values, shifted(v, width))
		}
		width += table.Width
	}
	return values, width
}

func (m *Mapping) planTables() (err error) {
	stored, ours := m.stored.Tables, m.ours.Tables
	if len(stored) == 0 || stored[schema.PlayersTable].Fixed || stored[schema.PlayersTable].Width != m.stored.Input.Width {
		return fmt.Errorf("%w: its first table is not that of the players", ErrDamaged)
	}
	m.toOurs = unmatched(stored)
	m.toStored = unmatched(ours)
	m.match(tablePlan{from: schema.PlayersTable, to: schema.PlayersTable, row: m.input})
	find := func(path string) int {
		return slices.IndexFunc(ours, func(t Table) bool { return !t.Fixed && t.Name == path })
	}
	for t := schema.PlayersTable + 1; t < len(stored); t++ {
		table := &stored[t]
		if table.Fixed {
			continue
		}
		plan := tablePlan{from: t, fate: m.changes.follow(table.Name, func(path string) bool { return find(path) >= 0 })}
		plan.to = find(plan.path)
		switch {
		case !plan.found && plan.dropped:
			m.lose(table.Name)
			continue
		case !plan.found:
			return errNowhere(table.Name, plan.fate)
		case m.toStored[plan.to] != noTable:
			return errTwice(plan.path)
		}
		plan.row, err = m.plan(table.Name, plan.path, table.Values, ours[plan.to].Values)
		if err != nil {
			return err
		}
		m.match(plan)
	}
	for t := range ours {
		if m.toStored[t] == noTable {
			m.Added = append(m.Added, ours[t].Name)
		}
	}
	return nil
}

// unmatched gives no table of entities a number yet. Any other number in an ID names no entity, and stays as it is.
func unmatched(tables []Table) (numbers tableNumbers) {
	for t := range numbers {
		numbers[t] = t
		if t < len(tables) && !tables[t].Fixed {
			numbers[t] = noTable
		}
	}
	return numbers
}

func (m *Mapping) match(plan tablePlan) {
	m.entities = append(m.entities, plan)
	m.toOurs[plan.from] = plan.to
	m.toStored[plan.to] = plan.from
}

// Ours describes the running game as a header would.
func (m *Mapping) Ours() *Header { return m.ours }

// RecordedTables is for step.Match. It is nil if no table has moved.
func (m *Mapping) RecordedTables() *[maxTables]uint8 {
	if !slices.ContainsFunc(m.entities, func(p tablePlan) bool { return p.from != p.to }) {
		return nil
	}
	numbers := new([maxTables]uint8)
	for t, stored := range m.toStored {
		numbers[t] = uint8(stored)
	}
	return numbers
}

// Input appends the game's form of a stored input.
func (m *Mapping) Input(dst, stored []int32) ([]int32, error) {
	at := len(dst)
	dst = append(dst, make([]int32, m.ours.Input.Width)...)
	return dst, m.input.forward(dst[at:], stored, &m.toOurs)
}

// World makes a game's frame equal to a stored world.
func (m *Mapping) World(frame, world *state.Frame) error {
	gatherFixed(m.storedGlobals, m.stored.Tables, world)
	clear(m.ourGlobals)
	if err := m.globals.forward(m.ourGlobals, m.storedGlobals, &m.toOurs); err != nil {
		return err
	}
	scatterFixed(frame, m.ours.Tables, m.ourGlobals)
	for i := range m.entities {
		plan := &m.entities[i]
		src := &world.Tables[plan.from]
		dst := &frame.Tables[plan.to]
		count := min(len(src.IDs), m.ours.Tables[plan.to].Capacity)
		if count < len(src.IDs) && !plan.dropped {
			return errMisfit(plan.path, fmt.Sprintf("has %d entities", len(src.IDs)))
		}
		renumber(dst, src.IDs[:count], &m.toOurs)
		for e := range count {
			if err := plan.row.forward(dst.Row(e), src.Row(e), &m.toOurs); err != nil {
				return err
			}
		}
	}
	return nil
}

// Back returns a game's frame in the file's layout, with zeros for what is Lost. It is valid until the next call.
func (m *Mapping) Back(frame *state.Frame) *state.Frame {
	if m.rebuilt == nil {
		m.rebuilt = newWorld(m.stored.Tables)
	}
	gatherFixed(m.ourGlobals, m.ours.Tables, frame)
	clear(m.storedGlobals)
	m.globals.back(m.storedGlobals, m.ourGlobals, &m.toStored)
	scatterFixed(m.rebuilt, m.stored.Tables, m.storedGlobals)
	for i := range m.entities {
		plan := &m.entities[i]
		src := &frame.Tables[plan.to]
		dst := &m.rebuilt.Tables[plan.from]
		// A file may claim rows of any width, so they must not add up to more than its worlds can.
		count := min(len(src.IDs), maxWorldLanes/(dst.Width+idLanes))
		renumber(dst, src.IDs[:count], &m.toStored)
		for e := range count {
			plan.row.back(dst.Row(e), src.Row(e), &m.toStored)
		}
	}
	return m.rebuilt
}

// renumber gives rows those entities, with lanes of zero. Their order stays, since all are of one table.
func renumber(rows *state.Rows, ids []ident.ID, tables *tableNumbers) {
	rows.Resize(len(ids))
	clear(rows.Values)
	for i, id := range ids {
		id.Serial = tables.serial(id.Serial)
		rows.IDs[i] = id
	}
}

func gatherFixed(dst []int32, tables []Table, world *state.Frame) {
	for t := range tables {
		if tables[t].Fixed {
			dst = dst[copy(dst, world.Tables[t].Values):]
		}
	}
}

// scatterFixed undoes gatherFixed, and empties the other tables.
func scatterFixed(world *state.Frame, tables []Table, src []int32) {
	for t := range tables {
		if tables[t].Fixed {
			src = src[copy(world.Tables[t].Values, src):]
		} else {
			world.Tables[t].Reset()
		}
	}
}
