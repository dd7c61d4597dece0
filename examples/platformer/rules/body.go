package rules

// Every body is the same box. It is smaller than a tile and moves less than a
// tile in a tick, so a move can only meet the cells at its two leading corners.
const (
	halfWidth = 5 * Pixel
	height    = 14 * Pixel
	maxFall   = 140
)

// Body is a box that tiles stop. X is its middle and Y its feet.
type Body struct {
	X, Y   int32 `net:"pos"`
	VX, VY int32 `net:"min=-255,max=255"`
}

func (b *Body) feet() Point { return Point{b.X, b.Y} }

func (b *Body) middle() Point { return Point{b.X, b.Y - height/2} }

func (b *Body) cell() Cell { return cellAt(b.X, b.Y-1) }

// across returns the cells under the body's left and right sides, at height y.
func (b *Body) across(y int32) [2]Cell {
	return [2]Cell{cellAt(b.X-halfWidth, y), cellAt(b.X+halfWidth-1, y)}
}

func (b *Body) near(other *Body, reach int32) bool {
	return abs(b.X-other.X) < reach && abs(b.Y-other.Y) < reach
}

// moveX moves sideways, and reports whether a wall was in the way.
func (b *Body) moveX(m *Tiles, dx int32) (blocked bool) {
	side := int32(halfWidth - 1)
	if dx < 0 {
		side = -halfWidth
	}
	head, foot := cellAt(b.X+side+dx, b.Y-height), cellAt(b.X+side+dx, b.Y-1)
	switch {
	case dx == 0 || !m.At(head).Solid() && !m.At(foot).Solid():
		b.X += dx
		return false
	case dx > 0:
		b.X = foot.Col*TileSide - halfWidth
	default:
		b.X = (foot.Col+1)*TileSide + halfWidth
	}
	return true
}

// moveY moves up or down, and reports whether a ceiling or a floor was in the way.
func (b *Body) moveY(m *Tiles, dy int32) (blocked bool) {
	if dy < 0 {
		if over := b.across(b.Y - height + dy); m.At(over[0]).Solid() || m.At(over[1]).Solid() {
			b.Y = (over[0].Row+1)*TileSide + height
			return true
		}
	} else if under := b.across(b.Y - 1 + dy); under[0].Row > b.cell().Row {
		if m.At(under[0]).holds() || m.At(under[1]).holds() {
			b.Y = under[0].Row * TileSide
			return true
		}
	}
	b.Y += dy
	return false
}
