package bind

import (
	"slices"

	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
	"github.com/tickahead/tickahead/internal/world/table"
)

// Brief is the entities that one step has both spawned and removed, as it left them. No frame
// has them, so they are kept here if an event's audience depends on them. The zero value has none.
type Brief struct {
	// Tables is empty, or has the rows of each table.
	Tables  []state.Rows
	entries []table.Entry // scratch
}

// StepKeeping is Step, and also sets brief. That is left empty unless one of them is the target of an event.
func (w *World) StepKeeping(call step.Call, out *state.Frame, brief *Brief) Faults {
	w.run(call)
	brief.Tables = brief.Tables[:0]
	if slices.ContainsFunc(w.context.Events.Targets(), w.isBrief) {
		w.keepBrief(brief)
	}
	return w.save(out)
}

func (w *World) isBrief(target step.Target) bool {
	id := target.Entity
	t := id.Table()
	return id.Birth == w.context.Tick && t < len(w.stores) && w.stores[t] != nil && w.stores[t].Find(id) == nil
}

func (w *World) keepBrief(brief *Brief) {
	brief.Tables = slices.Grow(brief.Tables, len(w.stores))[:len(w.stores)]
	for t, store := range w.stores {
		rows := &brief.Tables[t]
		rows.Width = len(w.game.Schema.Tables[t].Lanes)
		rows.Reset()
		if store == nil {
			continue
		}
		brief.entries = store.AppendBrief(brief.entries[:0])
		slices.SortFunc(brief.entries, func(a, b table.Entry) int { return a.ID.Compare(b.ID) })
		rows.Resize(len(brief.entries))
		clear(rows.Values) // no op sets the lane of teleports
		for i := range brief.entries {
			rows.IDs[i] = brief.entries[i].ID
			read(w.game.layout.parts[t].ops, store.Row(&brief.entries[i]), rows.Row(i))
		}
	}
}
