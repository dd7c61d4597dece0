package record

import (
	"slices"

	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/step"
)

// KindPlan turns the stored rows of one command or server event into the running game's.
type KindPlan struct {
	// Kind is its place in Game.Kinds, unless it is Dropped.
	Kind    int
	Dropped bool

	row    rowPlan
	width  int
	tables *tableNumbers
}

// PlanKind matches a stored kind, by name, with one of the game's that has one of those roles.
func (m *Mapping) PlanKind(game *bind.Game, stored *Row, roles ...step.Role) (plan KindPlan, err error) {
	find := func(name string) int {
		return slices.IndexFunc(game.Kinds, func(k bind.Kind) bool { return k.Name == name && slices.Contains(roles, k.Role) })
	}
	f := m.changes.follow(stored.Name, func(name string) bool { return find(name) >= 0 })
	switch {
	case !f.found && f.dropped:
		m.Lost = append(m.Lost, stored.Name)
		return KindPlan{Dropped: true}, nil
	case !f.found:
		return plan, errNowhere(stored.Name, f)
	}
	plan = KindPlan{Kind: find(f.path), tables: &m.toOurs}
	kind := &game.Kinds[plan.Kind]
	plan.width = len(kind.Lanes)
	// A world's hash does not cover commands, so what they lose has a planner of its own.
	planner := rowPlanner{changes: m.changes}
	plan.row, err = planner.plan(stored.Name, kind.Name, stored.Values, bind.KindValues(kind))
	m.Added = append(m.Added, planner.Added...)
	m.Lost = append(m.Lost, planner.Lost...)
	return plan, err
}

// Row returns the game's form of a stored row.
func (p *KindPlan) Row(stored []int32) ([]int32, error) {
	row := make([]int32, p.width)
	return row, p.row.forward(row, stored, p.tables)
}
