package rules

const (
	// Size is the map's width and height, in tiles.
	Size = 100
	// Pixel and TileSide are in world units.
	Pixel    = 16
	TileSide = 16 * Pixel
)

// Tile is what fills one square of the map.
type Tile uint8

// The tiles.
const (
	Air Tile = iota
	Rock
	Brick // breaks under a pound, or over a head
	Plank // holds from above only
	Spring
	Spikes
	Coin
	Flag
	RaisedFlag
	Exit
	Track // shows where a lift goes
)

// Solid reports whether the tile blocks from every side.
func (t Tile) Solid() bool { return t == Rock || t == Brick || t == Spring }

func (t Tile) holds() bool { return t.Solid() || t == Plank }

// Tiles is the map, by row and then column. Only the parts that change are sent.
type Tiles [Size][Size]Tile

// At returns a cell's tile. All is rock outside the map.
func (m *Tiles) At(c Cell) Tile {
	if c.Col < 0 || c.Col >= Size || c.Row < 0 || c.Row >= Size {
		return Rock
	}
	return m[c.Row][c.Col]
}

func (m *Tiles) set(c Cell, t Tile) { m[c.Row][c.Col] = t }

// Point is a place in world units. Y grows downwards.
type Point struct{ X, Y int32 }

// Cell is a square of the map.
type Cell struct{ Col, Row int32 }

// cellAt shifts by the 8 bits of TileSide, where a division would round -1 up into the map.
func cellAt(x, y int32) Cell { return Cell{x >> 8, y >> 8} }

func (c Cell) centre() Point { return Point{c.Col*TileSide + TileSide/2, c.Row*TileSide + TileSide/2} }

// floor is where feet stand in the cell.
func (c Cell) floor() Point { return Point{c.centre().X, (c.Row + 1) * TileSide} }

func abs(n int32) int32 { return max(n, -n) }

// approach moves n towards goal by at most limit.
func approach(n, goal, limit int32) int32 { return n + min(max(goal-n, -limit), limit) }
