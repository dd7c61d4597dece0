package state

import (
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/schema"
)

// Scope is the part of one frame that a player may be sent.
type Scope struct {
	Player ident.Player
	// Tables is nil if everything is in sight.
	Tables []Visible
	Groups []uint32 // in order
	// Eyes is where the player is looking from, if that is known.
	Eyes []schema.Point
}

// Visible is the rows of one table that are in sight: all of them, or a list in order.
type Visible struct {
	All  bool
	Rows []int32
}

// Of returns the visible rows of table t.
func (s *Scope) Of(t int) Visible {
	if s.Tables == nil {
		return Visible{All: true}
	}
	return s.Tables[t]
}

// Len returns how many rows are in sight, in a table that has total.
func (v Visible) Len(total int) int {
	if v.All {
		return total
	}
	return len(v.Rows)
}

// At returns the i-th row that is in sight.
func (v Visible) At(i int) int {
	if v.All {
		return i
	}
	return int(v.Rows[i])
}

// InGroup reports whether the player is in a group.
func (s *Scope) InGroup(group uint32) bool {
	_, found := slices.BinarySearch(s.Groups, group)
	return found
}

// Audience returns the narrowest audience of an entity that the player is in.
func (s *Scope) Audience(owner ident.Player, group uint32) schema.Audience {
	switch {
	case owner == s.Player:
		return schema.OwnerOnly
	case group != 0 && s.InGroup(group):
		return schema.Team
	}
	return schema.Everyone
}

// Mask zeroes the lanes of row that are meant for a narrower audience.
func Mask(row []int32, lanes []schema.Lane, audience schema.Audience) {
	for i := range lanes {
		if lanes[i].Audience > audience {
			row[i] = 0
		}
	}
}

// Difference names the first way in which got is not the scope's part of the
// server's world. It is empty if there is none.
func Difference(s *schema.Schema, got, server *Frame, scope *Scope) string {
	for t := range s.Tables {
		table, have, want, visible := &s.Tables[t], &got.Tables[t], &server.Tables[t], scope.Of(t)
		if count := visible.Len(len(want.IDs)); len(have.IDs) != count {
			return fmt.Sprintf("%s: the client has %d entities, and should have %d", table.Name, len(have.IDs), count)
		}
		for i, id := range have.IDs {
			row := slices.Clone(want.Row(visible.At(i)))
			Mask(row, table.Lanes, scope.Audience(table.Owner(row), table.Group(row)))
			if id != want.IDs[visible.At(i)] {
				return fmt.Sprintf("%s, row %d: the client has another entity than the server", table.Name, i)
			}
			for lane, v := range have.Row(i) {
				if v != row[lane] {
					return fmt.Sprintf("%s, row %d, number %d: the client has %d and the server %d", table.Name, i, lane, v, row[lane])
				}
			}
		}
	}
	return ""
}
