// Package schema describes a game's state as tables of integer rows. It is all
// that the codecs know about a game.
package schema

import (
	"math"

	"github.com/tickahead/tickahead/internal/ident"
)

// Schema is the layout of a world and an input. It never changes once made.
type Schema struct {
	// Tables of a game start with its one table of kind Players.
	Tables []Table
	Input  []Lane
	// Fields are the declared fields, which two ends compare at join.
	Fields []Field
}

// PlayersTable is the index of the table that lists who is playing.
const PlayersTable = 0

// Kind says what the rows of a table stand for.
type Kind uint8

// The kinds of table.
const (
	Entities Kind = iota // come and go
	Players              // one row for each player: the input that it holds
	Globals              // a single row of the world's small fields
	Chunks               // the pieces of one large array
)

// Table is a set of rows with the same lanes, in ID order.
type Table struct {
	Name     string
	Kind     Kind
	Capacity int
	Lanes    []Lane
	// Position lists the coordinates tagged pos. If there are any, the last
	// lane holds the tick of the entity's latest teleport.
	Position []Axis
	// OwnerLane holds the owning player, if HasOwner.
	HasOwner  bool
	OwnerLane int
}

// Fixed reports whether the table always has exactly Capacity rows.
func (t *Table) Fixed() bool { return t.Kind == Globals || t.Kind == Chunks }

// Owner returns who owns row, or nobody.
func (t *Table) Owner(row []int32) ident.Player {
	if !t.HasOwner {
		return 0
	}
	return ident.Player(row[t.OwnerLane])
}

// FixedID returns the ID of a row of a fixed table.
func FixedID(table, row int) ident.ID {
	return ident.ID{Serial: uint32(table)<<ident.TableShift | uint32(row)}
}

// PlayerRowID returns the ID of p's row in the players' table.
func PlayerRowID(p ident.Player) ident.ID { return ident.ID{Owner: p} }

// Audience says who is sent a lane.
type Audience uint8

// The audiences, from widest to narrowest.
const (
	Everyone Audience = iota
	OwnerOnly
	ServerOnly
)

// Lane is one 32-bit column. A 64-bit number takes two.
type Lane struct {
	// Every value, less Min, fits in Bits bits. The range includes zero
	// wherever the lane can be blank.
	Min  int32
	Bits uint8
	// Float marks the bit pattern of a float32.
	Float    bool
	Audience Audience
	Press    bool
	Hold     bool
}

// Release zeroes the presses in an input row.
func Release(row []int32, lanes []Lane) {
	for i := range lanes {
		if lanes[i].Press {
			row[i] = 0
		}
	}
}

// Split returns the two lanes of a 64-bit number. The high one is biased to be
// zero for all that fits in 32 bits, so that crossing zero does not change it.
func Split(v int64) (low, high int32) {
	low = int32(v)
	return low, int32((v - int64(low)) >> 32)
}

// Join undoes Split.
func Join(low, high int32) int64 { return int64(high)<<32 + int64(low) }

// Axis says how to read one coordinate from a row.
type Axis struct {
	Lane     int
	Wide     bool // two lanes
	Unsigned bool
	// Unit is the length of one count, or 0 for the bits of a float.
	Unit float64
}

func (a Axis) value(row []int32) float64 {
	low := row[a.Lane]
	switch {
	case a.Unit == 0 && a.Wide:
		return math.Float64frombits(uint64(Join(low, row[a.Lane+1])))
	case a.Unit == 0:
		return float64(math.Float32frombits(uint32(low)))
	case a.Wide:
		return float64(float64(Join(low, row[a.Lane+1])) * a.Unit)
	case a.Unsigned:
		return float64(float64(uint32(low)) * a.Unit)
	}
	return float64(float64(low) * a.Unit)
}

// Distance returns how far apart two rows of one entity are. It is 0 across a
// teleport, and where a position is not finite.
func (t *Table) Distance(a, b []int32) float64 {
	if jump := len(t.Lanes) - 1; len(t.Position) == 0 || a[jump] != b[jump] {
		return 0
	}
	var squares float64
	for _, axis := range t.Position {
		d := axis.value(a) - axis.value(b)
		squares += float64(d * d) // the conversion forbids a fused multiply-add
	}
	if math.IsNaN(squares) || math.IsInf(squares, 0) {
		return 0
	}
	return math.Sqrt(squares)
}
