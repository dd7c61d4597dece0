package bind

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
	"github.com/tickahead/tickahead/internal/world/table"
)

// World is one instance of a game's world struct.
//
// Start it with Init, or with Load from a frame. Each Step then runs the game's step on
// the struct, reads the struct into a frame of rows, and writes the rounded values back.
// So the struct always equals its frame, and a rewind is a Load of an earlier one.
// It is not safe for concurrent use.
type World struct {
	typed
	game    *Game
	stores  []*table.Store // by table; nil for those that hold no entities
	holders []table.Holder // the fields of the world that have those stores
	writer  writer
	faults  faultLog
	lastCut ident.Tick
	jumps   []int32 // by table: the tick of the last teleport, for fields outside tables that are blended
}

// NewWorld returns a zero world for one match.
func (g *Game) NewWorld(match step.Match) *World {
	w := &World{
		typed:   g.newTyped(),
		game:    g,
		stores:  make([]*table.Store, len(g.layout.parts)),
		holders: make([]table.Holder, len(g.layout.parts)),
		jumps:   make([]int32, len(g.layout.parts)),
		writer:  writer{backing: map[unsafe.Pointer]unsafe.Pointer{}},
		faults:  faultLog{catalog: g.faults, listed: map[Fault]bool{}},
	}
	codec := g.NewCodec()
	codec.log = &w.faults
	w.context.Match = match
	w.context.Codec = codec
	w.context.SeenBy = func(ident.Player) unsafe.Pointer { return w.value }
	for t, part := range g.layout.parts {
		if part.tableType != nil {
			w.holders[t] = reflect.NewAt(part.tableType, unsafe.Add(w.value, part.offset)).Interface().(table.Holder)
			w.stores[t] = table.Open(w.holders[t])
			w.context.Interpolated[t] = g.Schema.Tables[t].Predict != schema.PredictAll
			w.stores[t].Bind(&table.Binding{
				Index:       t,
				Capacity:    g.Schema.Tables[t].Capacity,
				HasOwner:    g.Schema.Tables[t].HasOwner,
				OwnerOffset: part.ownerOffset,
				Mint:        &w.context.Mint,
			})
		}
	}
	return w
}

// Value returns the world struct. W must be the game's world type.
func Value[W any](w *World) *W { return (*W)(w.value) }

// SetSeen gives Tick.SeenBy its worlds.
func (w *World) SetSeen(seen func(ident.Player) *World) {
	w.context.SeenBy = func(p ident.Player) unsafe.Pointer {
		if w.context.Tick == 0 {
			return w.value
		}
		return seen(p).value
	}
}

// Look sets sight to what the game's Sight function says of p. The game must have one.
func (w *World) Look(p ident.Player, sight *step.Sight) {
	sight.Reset()
	w.context.Mint.Still = true
	w.look(p, sight)
	w.context.Mint.Still = false
}

// Events returns what the last step emitted. The caller may swap it for another list.
func (w *World) Events() *step.Events { return &w.context.Events }

// Faults names what the last Init or Step did that the schema cannot hold, with
// one entry for each table, kind of event or field. It is valid until the next of them.
func (w *World) Faults() []Fault { return w.faults.list }

// Init runs the game's Init as tick 0, and saves the world in out.
func (w *World) Init(out *state.Frame) (Faults, error) {
	w.context.Begin(step.Call{})
	w.faults.reset()
	w.context.Mint.ServerOnly = true
	w.init()
	if err := w.rebind(); err != nil {
		return Faults{}, err
	}
	return w.save(out), nil
}

// rebind mends the tables that the game emptied by assigning over them, as in
// *w = World{}. What it added afterwards has no proper ID, and cannot be saved.
func (w *World) rebind() error {
	for t, store := range w.stores {
		if store == nil {
			continue
		}
		assigned := table.Attach(w.holders[t], store)
		if assigned == store {
			continue
		}
		store.Clear()
		if assigned != nil && assigned.Len() > 0 {
			return fmt.Errorf("the game assigned to %s or to the whole world, and left entities in it; "+
				"set the other fields one by one, and empty a table with Clear", w.game.Schema.Tables[t].Name)
		}
	}
	return nil
}

// Step runs one tick, rounds the world to its tags, and saves it in out.
func (w *World) Step(call step.Call, out *state.Frame) Faults {
	w.context.Begin(call)
	w.faults.reset()
	inputs := w.inputs(len(call.Players))
	width := len(w.game.Schema.Input)
	for i := range call.Players {
		w.writer.write(w.game.layout.input, unsafe.Add(inputs, uintptr(i)*w.inputSize), call.Inputs[i*width:])
	}
	w.step()
	if err := w.rebind(); err != nil {
		panic(fmt.Errorf("tickahead: %w", err)) // a fault in the step's own code, like any other panic there
	}
	for _, id := range w.context.Teleported {
		if t := id.Table(); t < len(w.stores) && w.stores[t] != nil {
			if e := w.stores[t].Find(id); e != nil {
				e.Jump = int32(call.Tick)
			}
		}
	}
	if w.context.Cut {
		w.cut(call.Tick)
	}
	return w.save(out)
}

func (w *World) cut(tick ident.Tick) {
	w.lastCut = tick
	for t, store := range w.stores {
		w.jumps[t] = int32(tick)
		if store != nil {
			for at := store.Walk(); store.Next(&at); {
				store.Find(at.ID).Jump = int32(tick)
			}
		}
	}
}

// save reads the world into out, and writes the rounded values back. The step may have
// made two slices share memory, so all the reading comes before any writing.
func (w *World) save(out *state.Frame) Faults {
	w.savePlayers(&out.Tables[schema.PlayersTable])
	cut := out.Tables[schema.CutTable].Values
	cut[0], cut[1] = schema.Split(int64(w.lastCut))
	w.faults.addDropped(w.game, w.context)
	parts := w.game.layout.parts
	var exact [maxTables]bool // nothing was clamped
	for t := schema.CutTable + 1; t < len(parts); t++ {
		rows := &out.Tables[t]
		jumps := len(parts[t].blends) > 0
		if w.stores[t] == nil {
			w.faults.addUnfit(parts[t].lossy, w.value, read(parts[t].ops, w.value, rows.Values))
			if jumps {
				rows.Values[rows.Width-1] = w.jumps[t]
			}
			continue
		}
		store := w.stores[t]
		entries, refused := store.Sweep()
		w.faults.addRefused(t, refused)
		rows.Resize(len(entries))
		exact[t] = true
		for i := range entries {
			row := rows.Row(i)
			rows.IDs[i] = entries[i].ID
			entity := store.Row(&entries[i])
			if bad := read(parts[t].ops, entity, row); bad > 0 {
				w.faults.addUnfit(parts[t].lossy, entity, bad)
				exact[t] = false
			}
			if jumps {
				row[len(row)-1] = entries[i].Jump
			}
		}
	}
	for t := range parts {
		ops := parts[t].lossy
		if exact[t] {
			ops = parts[t].rounded
		}
		if len(ops) > 0 {
			w.writeTable(t, ops, &out.Tables[t])
		}
	}
	return w.faults.counts
}

// savePlayers lists the players, each with its input less the presses and sums. A client predicts the others with that.
func (w *World) savePlayers(rows *state.Rows) {
	rows.Resize(len(w.context.Players))
	copy(rows.Values, w.context.Inputs)
	for i, p := range w.context.Players {
		rows.IDs[i] = schema.PlayerRowID(p)
		schema.Release(rows.Row(i), w.game.Schema.Input)
	}
}

// Load makes the world equal to frame, whatever the game has done to it, and after a step that panicked too.
func (w *World) Load(frame *state.Frame) {
	w.lastCut = frame.LastCut()
	for t := range w.stores {
		w.loadTable(t, &frame.Tables[t])
	}
}

func (w *World) loadTable(t int, rows *state.Rows) {
	part := &w.game.layout.parts[t]
	jumps := len(part.blends) > 0
	if w.stores[t] != nil {
		w.SetEntities(t, rows.IDs)
		entries := w.stores[t].Entries()
		for i := 0; jumps && i < len(entries); i++ {
			entries[i].Jump = rows.Row(i)[rows.Width-1]
		}
	} else if jumps {
		w.jumps[t] = rows.Values[rows.Width-1]
	}
	w.writeTable(t, part.ops, rows)
}

// SetEntities makes table t hold exactly ids, which are in order. Their fields are yet to be set.
func (w *World) SetEntities(t int, ids []ident.ID) {
	table.Attach(w.holders[t], w.stores[t])
	w.stores[t].Replace(ids)
}

func (w *World) writeTable(t int, ops []op, rows *state.Rows) {
	if w.stores[t] == nil {
		w.writer.write(ops, w.value, rows.Values)
		return
	}
	store := w.stores[t]
	entries := store.Entries()
	for i := range entries {
		w.writer.write(ops, store.Row(&entries[i]), rows.Row(i))
	}
}
