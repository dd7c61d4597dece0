// Package zoo is a game with every type that can cross to another language, and with awkward names.
package zoo

import (
	"math"

	"github.com/tickahead/tickahead"
)

// A constant of each kind.
const (
	Legs            = 4
	Gravity         = -9.5
	Whole   float32 = 2
	Motto           = "??/ \"é\"\n*/"
	Open            = true
	Least   int64   = math.MinInt64
	Most            = math.MaxUint64
)

// Specimen has each type that a world, an event or a command can hold.
type Specimen struct {
	Bool   bool
	I8     int8
	U8     uint8
	I16    int16
	U16    uint16
	I32    int32
	U32    uint32
	I64    int64
	U64    uint64
	Int    int
	Uint   uint
	F32    float32
	F64    float64
	Text   string `net:"len=24"`
	Player tickahead.PlayerID
	Friend tickahead.ID
	Bytes  [3]byte
	Grid   [2][2]int16
	Pairs  [2]Pair[bool]
	List   []Pair[int8] `net:"len=3"`
	None   [0]int32
	Empty  struct{}
	Local  map[int]int `net:"-"`
	Names  Names
}

// Pair is generic.
type Pair[T any] struct{ A, B T }

// Names are keywords somewhere, or collide once their case is changed.
type Names struct {
	Class, Default, Constructor, Errno, SizeT uint8
	MaxHP, MaxHp, maxHP                       uint8
	Größe                                     uint8
}

// Table has a name that TypeScript's client has too.
type Table struct{ ID, Legs uint8 }

// Visitor is a player.
type Visitor struct {
	Owner  tickahead.PlayerID `net:"owner"`
	Holds  Holding
	Secret int32 `net:"server"`
}

// Animal is born in each tick, and lives for a few.
type Animal struct {
	X    float32 `net:"pos"`
	Born int64
	Name string `net:"len=8"`
	Last tickahead.ID
}

// World changes in every tick, until a player sends Freeze.
type World struct {
	Tick     int
	Frozen   bool
	Specimen Specimen
	Tables   [2]tickahead.Table[Table] `net:"len=2"`
	Visitors tickahead.Table[Visitor]  `net:"len=16"`
	Pen      struct {
		Animals tickahead.Table[Animal] `net:"len=2000"`
	}
	// Matched counts the commands that had the world's own specimen.
	Matched uint8
	Secret  int32 `net:"server"`
}

// Input has each type that an input can hold.
type Input struct {
	Bluff  bool    `net:"press"`
	Aim    float32 `net:"hold"`
	Step   int8
	Wide   uint64
	Target tickahead.ID
	Pads   [2]Pair[int16]
}

// Holding is Input without the tags that only an input can have.
type Holding struct {
	Bluff  bool
	Aim    float32
	Step   int8
	Wide   uint64
	Target tickahead.ID
	Pads   [2]Pair[int16]
}

// Letter has what only a message can hold.
type Letter struct {
	Lines     []string
	Blob      []byte
	Rows      [][]float64
	About     []tickahead.ID
	Corners   [][2]int8
	Specimens []Specimen
}

// The kinds. Bluffed is predicted, and never happens.
var (
	Echo    = tickahead.NewCommand[Specimen]("echo")
	Freeze  = tickahead.NewCommand[struct{}]("delete")
	Point   = tickahead.NewCommand[[2]int32]("point.at")
	Echoed  = tickahead.NewEvent[Specimen]("echoed")
	Bluffed = tickahead.NewEvent[tickahead.ID]("2-bluffed")
	Post    = tickahead.NewMessage[Letter]("post", tickahead.MessageConfig{})
	Word    = tickahead.NewMessage[string]("Post", tickahead.MessageConfig{})
	File    = tickahead.NewMessage[[]byte]("file", tickahead.MessageConfig{})
	Audit   = tickahead.NewServerEvent[Pair[uint64]]("audit")
)

// Game is the rules.
var Game = tickahead.Game[World, Input]{
	Name: "zoo", Init: setUp, Step: step,
	Uses: tickahead.Uses{Audit, Echo, Post, Echoed, Freeze, Word, Bluffed, File, Point},
}

// NewSpecimen has values at the ends of their ranges.
func NewSpecimen(friend tickahead.ID) Specimen {
	return Specimen{
		Bool: true, I8: math.MinInt8, U8: math.MaxUint8, I16: math.MinInt16, U16: math.MaxUint16, I32: math.MinInt32, U32: math.MaxUint32,
		I64: math.MinInt64 + 1, U64: math.MaxUint64 - 1, Int: math.MinInt32, Uint: math.MaxUint32, F32: 0.1, F64: -math.MaxFloat64,
		Text: "\ufeffé\x00漢😀", Player: 7, Friend: friend, Bytes: [3]byte{1, 0, 255}, Grid: [2][2]int16{{1, -2}, {3, -4}},
		Pairs: [2]Pair[bool]{{A: true}, {B: true}}, List: []Pair[int8]{{1, 2}, {-3, 4}}, Names: Names{1, 2, 3, 4, 5, 6, 7, 8, 9},
	}
}

// NewLetter has empty parts beside full ones.
func NewLetter(friend tickahead.ID) Letter {
	return Letter{
		Lines: []string{"", "two"}, Blob: make([]byte, 5000), Rows: [][]float64{nil, {math.Inf(1), 0.5}},
		About: []tickahead.ID{{}, friend}, Corners: [][2]int8{{1, -1}}, Specimens: []Specimen{NewSpecimen(friend)},
	}
}

// Sum is a method that other languages can call.
//
//tickahead:export
func (t Table) Sum(more []int32, class int) int {
	for _, n := range more {
		class += int(n)
	}
	return class + int(t.Legs)
}

// Repeat panics if count is negative.
//
//tickahead:export
func Repeat(text string, count int8) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = text
	}
	return list
}

// Weigh takes more than a thread's stack should be asked to hold.
//
//tickahead:export
func Weigh(cargo [1 << 16]byte) int { return int(cargo[0]) + int(cargo[len(cargo)-1]) }

type tick = tickahead.Tick[World, Input]

func setUp(w *World, _ *tick) {
	friend, _ := w.Tables[1].Add(Table{ID: 9, Legs: Legs})
	w.Specimen = NewSpecimen(friend)
	w.Secret = 1
}

func step(w *World, t *tick) {
	for p := range t.Joined() {
		w.Visitors.Add(Visitor{Owner: p, Secret: 1})
	}
	for id, v := range w.Visitors.All() {
		v.Holds = Holding(t.Input(v.Owner))
		if v.Holds.Bluff && w.Secret == 0 {
			Bluffed.Emit(t, id)
		}
	}
	for _, s := range Echo.In(t) {
		if Dump(&s) == Dump(&w.Specimen) {
			w.Matched++
		}
		Echoed.Emit(t, s)
	}
	for _, at := range Point.In(t) {
		w.Matched += uint8(at[0] - at[1])
	}
	for range Freeze.In(t) {
		w.Frozen = true
	}
	if !w.Frozen {
		breed(w, t)
	}
}

func breed(w *World, t *tick) {
	const lifetime = 5
	w.Tick = int(t.Number())
	var last tickahead.ID
	for id, a := range w.Pen.Animals.All() {
		last = id
		a.X += 0.25
		if a.Born < t.Number()-lifetime {
			w.Pen.Animals.Remove(id)
		}
	}
	w.Pen.Animals.Add(Animal{Born: t.Number(), Name: string(rune('α' + t.Number()%20)), Last: last})
}
