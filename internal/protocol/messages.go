package protocol

import (
	"math"
	"strings"
	"time"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/wire"
)

// The most that one reliable message may hold, in each direction. Going down,
// the largest are a model, and the fields of a game with the most allowed.
const (
	MaxMessageUp   = 4 << 10
	MaxMessageDown = 512 << 10
)

// Message is one of the reliable, ordered messages. Each opens with a byte for its kind.
type Message interface{ write(w *wire.Writer) }

const (
	kindJoin = iota + 1
	kindWelcome
	kindRefusal
	kindSettings
	kindModel
)

// Join is a client's first message.
type Join struct {
	Room, Name    string
	Game, Version string
	Fields        [32]byte // the digest of its schema
}

// Welcome accepts a join.
type Welcome struct {
	Player     ident.Player
	ServerName string
	TickLength time.Duration
	Seed       uint64
}

// Refusal turns a join down. If the schemas differ, Fields describes the server's.
type Refusal struct {
	Ending
	Fields string
}

// Settings follows a welcome, and is sent again when it changes.
type Settings struct {
	RewindWindow time.Duration
	ForcedOffset *time.Duration
}

// Model is the next model of the snapshot codec.
type Model []byte

func (m Join) write(w *wire.Writer) {
	w.Bits(kindJoin, 8)
	for _, text := range [...]string{m.Room, m.Name, m.Game, m.Version, string(m.Fields[:])} {
		w.Text(text)
	}
}

func (m Welcome) write(w *wire.Writer) {
	w.Bits(kindWelcome, 8)
	w.Bits(uint64(m.Player), 32)
	w.Text(m.ServerName)
	w.Bits(uint64(m.TickLength), 32)
	w.Bits(m.Seed, 64)
}

func (m Refusal) write(w *wire.Writer) {
	const room = MaxMessageDown - 2*maxTextBytes
	w.Bits(kindRefusal, 8)
	m.Write(w)
	w.Text(m.Fields[:min(len(m.Fields), room)])
}

func (m Settings) write(w *wire.Writer) {
	w.Bits(kindSettings, 8)
	w.Uint(uint64(m.RewindWindow), 28)
	if w.Bool(m.ForcedOffset != nil) {
		w.Int(int64(*m.ForcedOffset), 28)
	}
}

func (m Model) write(w *wire.Writer) { *w = wire.NewWriter(append([]byte{kindModel}, m...)) }

// Encode returns the bytes of m.
func Encode(m Message) []byte {
	w := wire.NewWriter(nil)
	m.write(&w)
	return w.Bytes()
}

// Decode returns the message in data, or nil if it is malformed. Names and
// texts come back safe to print; Game and Version come back as they were sent.
func Decode(data []byte) (m Message) {
	r := wire.NewReader(data)
	switch r.Bits(8) {
	case kindJoin:
		join := Join{Room: readName(&r), Name: readName(&r), Game: r.Text(maxTextBytes), Version: r.Text(maxTextBytes)}
		copy(join.Fields[:], r.Text(len(join.Fields)))
		m = join
	case kindWelcome:
		m = Welcome{ident.Player(r.Bits(32)), readName(&r), time.Duration(r.Bits(32)), r.Bits(64)}
	case kindRefusal:
		refusal := Refusal{Ending: ReadEnding(&r)}
		lines := strings.Split(r.Text(math.MaxInt32), "\n")
		for i := range lines {
			lines[i] = printable(lines[i])
		}
		refusal.Fields = strings.Join(lines, "\n")
		m = refusal
	case kindSettings:
		settings := Settings{RewindWindow: time.Duration(r.Uint(28, uint64(MaxRewindWindow)))}
		if r.Bool() {
			settings.ForcedOffset = new(time.Duration(r.Int(28, int64(MaxOffset))))
		}
		m = settings
	case kindModel:
		return Model(r.Rest())
	}
	if r.Failed() {
		return nil
	}
	return m
}

func readName(r *wire.Reader) string { return printable(r.Text(MaxNameBytes)) }
