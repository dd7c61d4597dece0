package generate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// gdNumber is an integer or a float somewhere in a value.
type gdNumber struct {
	// path is its expression. name is its field's in Go, or empty in an array.
	path, name string
	// tags has its own, and then those of the fields around it.
	tags []string
}

func (n gdNumber) has(tag string) bool {
	return slices.ContainsFunc(n.tags, func(own string) bool { return own == tag || strings.HasPrefix(own, tag+"=") })
}

// radians returns the expression of an angle.
func (n gdNumber) radians() string {
	for _, tag := range n.tags {
		if turn, isPeriod := strings.CutPrefix(tag, "angle="); isPeriod {
			// The game has been checked, so this is a number or a fraction.
			parts := strings.Split(turn+"/1", "/")
			over, _ := strconv.ParseFloat(parts[0], 64)
			under, _ := strconv.ParseFloat(parts[1], 64)
			return fmt.Sprintf("%s * %.16e", n.path, 2*math.Pi*under/over)
		}
	}
	return n.path
}

// numbersIn lists those of a value that lies at outer, in order. A tag around a boolean or an ID is not for that.
func (g *gdLanguage) numbersIn(t *flat.Type, outer gdNumber) (numbers []gdNumber) {
	switch {
	case t.IsNumber:
		return []gdNumber{outer}
	case t.Kind == flat.Array:
		for i := range t.Len {
			numbers = append(numbers, g.numbersIn(t.Elem, gdNumber{path: fmt.Sprintf("%s[%d]", outer.path, i), tags: outer.tags})...)
		}
	case t.Kind == flat.Struct:
		for i, name := range g.fieldNames(t) {
			f := t.Fields[i]
			tags := strings.Split(strings.Join(strings.Fields(f.Tag), ""), ",")
			numbers = append(numbers, g.numbersIn(f.Type, gdNumber{outer.path + "." + name, f.Name, append(tags, outer.tags...)})...)
		}
	}
	return numbers
}
