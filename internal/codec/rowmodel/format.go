// Package rowmodel predicts, codes and learns one row: the state of one entity,
// as a list of 32-bit lanes. It knows nothing of packets or of who has received
// what. The caller says, in a [Situation], which earlier rows both ends have.
//
// Both ends make a [Format] from the schema, and start with its blank [Model].
// [Table.Code] then writes a row on one end and reads it on the other, given the
// same model and situation. For each lane it makes a guess (predict.go, term.go),
// codes how the guess turned out and by how much it missed (residual.go), and
// takes the odds for that from the lane's past and its neighbours (context.go,
// odds.go). lanes.go has the loop, and wide.go skips most of a very large row.
// Coding uses integers only, so that every CPU
// makes the same guess.
//
// To learn, the server adds the rows that it codes to [Samples].
// [Samples.WriteModel] chooses the predictors and odds that suit them
// (train*.go), and both ends read the result with [Format.ReadModel].
//
// docs/codec.md works through an example.
package rowmodel

import (
	"iter"
	"slices"

	"github.com/tickahead/tickahead/internal/world/schema"
)

// Format is how the rows of a schema are laid out for coding. It never changes, and may be shared.
type Format struct {
	tables []Table
	items  int
	blank  Model
}

// Table codes the rows of one table.
type Table struct {
	*schema.Table
	index int
	// coded lists the lanes that travel: the public ones, up to public, then
	// the team's, up to team, then the private.
	coded        []codedLane
	public, team int
	rawBits      int // of all the coded lanes
	firstItem    int // on a meter
	zeros        []int32
}

type codedLane struct {
	schema.Lane
	at int // in the row
}

// NewFormat returns the format of a schema's rows. If a coder has a meter, the
// rows' bits are billed to its items from firstItem on.
func NewFormat(s *schema.Schema, firstItem int) *Format {
	f := &Format{items: firstItem}
	for t := range s.SentTables() {
		table := Table{Table: &s.Tables[t], index: t, firstItem: f.items}
		table.zeros = make([]int32, len(table.Lanes))
		table.addLanes(schema.Everyone)
		table.public = len(table.coded)
		table.addLanes(schema.Team)
		table.team = len(table.coded)
		table.addLanes(schema.OwnerOnly)
		f.items += 1 + 2*len(table.coded)
		f.tables = append(f.tables, table)
	}
	f.blank = f.blankModel()
	return f
}

func (t *Table) addLanes(audience schema.Audience) {
	for at, lane := range t.Lanes {
		if lane.Audience == audience && lane.Bits > 0 {
			t.coded = append(t.coded, codedLane{lane, at})
			t.rawBits += int(lane.Bits)
		}
	}
}

// Table returns the schema's t-th table.
func (f *Format) Table(t int) Table { return f.tables[t] }

// Blank returns the model to use before anything has been learned.
func (f *Format) Blank() Model { return f.blank }

// Items returns how long a meter must be, with the items before firstItem.
func (f *Format) Items() int { return f.items }

// LanesFor returns how many lanes of a row an audience is sent.
func (t *Table) LanesFor(audience schema.Audience) int {
	switch audience {
	case schema.Everyone:
		return t.public
	case schema.Team:
		return t.team
	}
	return len(t.coded)
}

// HasSecrets reports whether some clients are sent lanes that others are not.
func (t *Table) HasSecrets() bool { return t.public < len(t.coded) }

// SameInPublic reports whether two rows differ in no public lane.
func (t *Table) SameInPublic(a, b []int32) bool {
	return !slices.ContainsFunc(t.coded[:t.public], func(lane codedLane) bool { return a[lane.at] != b[lane.at] })
}

// QuietItem returns the meter's item for the symbols that say which lanes of a row follow.
func (t *Table) QuietItem() int { return t.firstItem }

// LaneItems yields each lane that is sent, by its place in the row, with the
// meter's item for its bits. The item after that counts the lane's residuals.
func (t *Table) LaneItems() iter.Seq2[int, int] {
	return func(yield func(lane, item int) bool) {
		for i, lane := range t.coded {
			if !yield(lane.at, t.laneItem(i)) {
				return
			}
		}
	}
}

func (t *Table) laneItem(i int) int { return t.firstItem + 1 + 2*i }

// Resembles reports whether kept has most of the public values of row that are not zero.
func (t *Table) Resembles(row, kept []int32) bool {
	votes := 0
	for i := range t.coded[:t.public] {
		if at := t.coded[i].at; row[at] != 0 {
			votes += 2*oneIf(row[at] == kept[at]) - 1
		}
	}
	return votes > 0
}
