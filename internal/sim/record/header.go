package record

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/step"
)

// Header is the first block, as JSON. A reader ignores keys that it does not know.
type Header struct {
	Game    string `json:"game"`
	Version string `json:"version"`
	Room    string `json:"room"`
	Birth
	MaxPlayers int           `json:"max_players"`
	TickLength time.Duration `json:"tick_ns"`
	Seed       uint64        `json:"seed,string"`
	Secret     []byte        `json:"secret_seed"`
	// LookBack is how many ticks before the previous one a step can see.
	LookBack ident.Tick `json:"look_back_ticks"`
	// FirstTick is that of the first world. It is above 0 in a save, and in the recording of a restored room.
	FirstTick ident.Tick `json:"first_tick,omitempty"`

	// Fields is the declarations with their tags, for people to read.
	Fields   []string `json:"fields"`
	Input    Row      `json:"input"`
	Commands []Row    `json:"commands"`
	Tables   []Table  `json:"tables"`
	// Events is the server events. Only a save has them.
	Events []Row `json:"events,omitempty"`
}

// Birth is how a recording began, or in a save how its room first did.
type Birth struct {
	Started time.Time `json:"started,omitzero"`
	// Opener is the address whose share of a server's saves the room takes.
	Opener netip.Prefix `json:"opener,omitzero"`
}

// Row is the layout of an input, a command or the rows of a table.
type Row struct {
	Name   string         `json:"name"`
	Width  int            `json:"width"`
	Values []schema.Value `json:"values"`
}

// Table is a part of the world. A fixed one is a single row, with no ID.
type Table struct {
	Row
	Fixed    bool `json:"fixed,omitempty"`
	Capacity int  `json:"capacity,omitempty"`
}

// The names of what Tickahead keeps in a world. No Go field has such a name.
const (
	playersName  = "(players)"
	cutName      = "(last cut)"
	teleportName = "(last teleport)"
)

const (
	maxTables, maxCommands = 256, 1024
	maxInputLanes          = 1024
	maxDepth               = 64
	maxNameBytes           = 4096
	maxLookBack            = 4096
	idLanes                = 4
)

// describe returns the header's part that a game decides, and the place in
// game.Kinds of each of its commands.
func describe(game *bind.Game) (h Header, kinds []int) {
	h = Header{Game: game.Name, Version: game.Version, Input: Row{"Input", len(game.Schema.Input), bind.InputValues(game)}}
	for _, f := range game.Schema.Fields {
		h.Fields = append(h.Fields, f.Path+" "+f.Form)
	}
	h.Commands, kinds = describeKinds(game, step.PlayerCommand, step.ServerCommand)
	for t := range game.Schema.Tables {
		h.Tables = append(h.Tables, describeTable(game, t))
	}
	return h, kinds
}

// describeKinds returns the rows of the game's kinds with those roles, and their places in game.Kinds.
func describeKinds(game *bind.Game, roles ...step.Role) (rows []Row, kinds []int) {
	for i := range game.Kinds {
		if k := &game.Kinds[i]; slices.Contains(roles, k.Role) {
			rows = append(rows, Row{k.Name, len(k.Lanes), bind.KindValues(k)})
			kinds = append(kinds, i)
		}
	}
	return rows, kinds
}

func describeTable(game *bind.Game, t int) Table {
	table := &game.Schema.Tables[t]
	d := Table{Row: Row{table.Name, len(table.Lanes), bind.TableValues(game, t)}, Fixed: table.Fixed(), Capacity: table.Capacity}
	if d.Fixed {
		d.Name = "World"
		d.Width *= d.Capacity
		d.Capacity = 0
	}
	switch {
	case t == schema.PlayersTable:
		d.Name = playersName
		d.Capacity = maxPlayers
	case t == schema.CutTable:
		d.Values = []schema.Value{{Name: cutName, Type: "int64", Wide: true}}
	case len(table.Blends) > 0:
		d.Values = append(d.Values, schema.Value{Name: teleportName, Type: "int32", Lane: d.Width - 1})
	}
	return d
}

// Match returns what the server stepped with.
func (h *Header) Match() step.Match {
	match := step.Match{TickLength: h.TickLength, Seed: h.Seed, OnServer: true}
	copy(match.Secret[:], h.Secret)
	return match
}

// check makes sure that whatever trusts the header stays within its rows and the limits.
func (h *Header) check() error {
	switch {
	case h.TickLength < time.Microsecond || h.TickLength > time.Minute:
		return fmt.Errorf("a tick of %v", h.TickLength)
	case h.LookBack < 0 || h.LookBack > maxLookBack:
		return fmt.Errorf("a look back of %d ticks", h.LookBack)
	case h.FirstTick < 0 || h.FirstTick > ident.Tick(clock.MaxGameTime/h.TickLength):
		return fmt.Errorf("a first tick of %d", h.FirstTick)
	case len(h.Secret) != len(step.Match{}.Secret):
		return errors.New("a secret seed of the wrong length")
	case h.MaxPlayers < 1 || h.MaxPlayers > maxPlayers:
		return fmt.Errorf("room for %d players", h.MaxPlayers)
	case len(h.Tables) > maxTables || len(h.Commands)+len(h.Events) > maxCommands || h.Input.Width > maxInputLanes:
		return errors.New("too many tables or commands, or too wide an input")
	}
	rows := slices.Concat([]Row{h.Input}, h.Commands, h.Events)
	fixed := int64(0)
	for _, t := range h.Tables {
		rows = append(rows, t.Row)
		if t.Fixed {
			fixed += int64(t.Width)
		}
	}
	for _, row := range rows {
		if !printable(row.Name) || row.Width < 0 || row.Width > maxWorldLanes || !fit(row.Values, row.Width, maxDepth) {
			return fmt.Errorf("fields that do not fit %.64q", row.Name)
		}
	}
	if fixed > maxWorldLanes {
		return errors.New("too large a world")
	}
	return nil
}

func printable(name string) bool {
	return len(name) <= maxNameBytes && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

var numberTypes = []string{"bool", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "float32", "float64"}

// fit reports whether the values lie in a row of that width, in order and apart.
func fit(values []schema.Value, width, depth int) bool {
	free := int64(0)
	for i := range values {
		v := &values[i]
		if min(v.First, v.Count, v.Width) < 0 || max(v.Lane, v.First, v.Count, v.Width) > maxWorldLanes || int64(v.Lane) < free || !printable(v.Name) {
			return false
		}
		switch v.Type {
		case schema.TypeArray, schema.TypeSlice:
			if v.First < v.Lane || v.Type == schema.TypeSlice && v.First == v.Lane || depth == 0 || !fit(v.Element, v.Width, depth-1) ||
				v.Type == schema.TypeArray && (v.Count == 0 || v.Width == 0) {
				return false
			}
		case "string":
			if v.First <= v.Lane {
				return false
			}
		case schema.TypeID:
		default:
			if !slices.Contains(numberTypes, v.Type) {
				return false
			}
		}
		free = end(v)
		if free > int64(width) {
			return false
		}
	}
	return true
}

// end returns the lane after a value.
func end(v *schema.Value) int64 {
	switch {
	case v.Type == schema.TypeArray, v.Type == schema.TypeSlice:
		return int64(v.First) + int64(v.Count)*int64(v.Width)
	case v.Type == "string":
		return int64(v.First + (v.Count+3)/4)
	case v.Type == schema.TypeID:
		return int64(v.Lane + idLanes)
	case v.Wide:
		return int64(v.Lane + 2)
	}
	return int64(v.Lane + 1)
}
