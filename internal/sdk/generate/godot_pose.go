package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// pose is the numbers that say where an entity is, and which way it faces.
type pose struct{ positions, rotations, angles []gdNumber }

func (g *gdLanguage) poseOf(entity *flat.Type) (p pose) {
	for _, n := range g.numbersIn(entity, gdNumber{path: "self"}) {
		switch {
		case n.has("pos") && len(p.positions) < 3:
			p.positions = append(p.positions, n)
		case n.has("rotation"):
			p.rotations = append(p.rotations, n)
		case n.has("angle"):
			p.angles = append(p.angles, n)
		}
	}
	return p
}

// axes returns which of x, y and z each position is. That goes by their names if those end in the
// first letters of the three, in any order. isMirror says that the order is left-handed.
func (p pose) axes() (axes []int, isMirror bool) {
	inOrder := []int{0, 1, 2}
	axes = slices.Clone(inOrder)
	for i, n := range p.positions {
		parts := append([]string{""}, words(n.name)...)
		axes[i] = slices.Index([]string{"x", "y", "z"}, parts[len(parts)-1])
	}
	if !slices.Equal(slices.Sorted(slices.Values(axes)), inOrder) {
		return inOrder, false
	}
	return axes, axes[1] != (axes[0]+1)%3
}

// rotation returns its expression, or "" if there is none. isYaw says that it is an angle in no stated plane.
func (p pose) rotation() (expression string, isYaw bool) {
	var parts []string // about the axes of the positions, in their order, and then w
	switch {
	case len(p.rotations) > 0 && p.rotations[0].has("angle"):
		half := p.rotations[0].radians() + " / 2.0"
		parts = []string{"0", "0", "sin(" + half + ")", "cos(" + half + ")"}
	case len(p.rotations) >= 4:
		for _, n := range p.rotations[:4] {
			parts = append(parts, n.path)
		}
		if slices.Contains([]string{"w", "qw", "real"}, strings.ToLower(p.rotations[0].name)) {
			parts = append(parts[1:], parts[0])
		}
	case len(p.angles) > 0:
		return fmt.Sprintf("Quaternion(Vector3.BACK, %s)", p.angles[0].radians()), len(p.positions) == 3
	default:
		return "", false
	}
	axes, isMirror := p.axes()
	turned := slices.Clone(parts)
	for i, axis := range axes {
		turned[axis] = parts[i]
		if isMirror {
			turned[axis] = "-" + parts[i]
		}
	}
	return "Quaternion(" + strings.Join(turned, ", ") + ")", false
}

// writePose overrides the functions of the entities' base class.
func (g *gdLanguage) writePose(out *text, entity *flat.Type) {
	p := g.poseOf(entity)
	var flags []string
	if len(p.positions) > 0 {
		axes, _ := p.axes()
		parts := []string{"0", "0", "0"}
		for i, n := range p.positions {
			parts[axes[i]] = n.path
		}
		flags = append(flags, "_Pose.POSITION")
		out.line("\n\nfunc get_position() -> Vector3:\n\treturn Vector3(%s)", strings.Join(parts, ", "))
	}
	rotation, isYaw := p.rotation()
	if rotation != "" {
		flags = append(flags, "_Pose.ROTATION")
		out.line("\n\nfunc get_rotation() -> Quaternion:\n\treturn %s", rotation)
	}
	if isYaw {
		flags = append(flags, "_Pose.YAW")
	}
	if flags != nil {
		out.line("\n\nfunc _pose() -> int:\n\treturn %s", strings.Join(flags, " | "))
	}
}
