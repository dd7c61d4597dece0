package netsim

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
)

// boulder is an entity of 12 bytes.
type boulder struct {
	Owner tickahead.PlayerID `net:"owner"`
	X, Y  float32            `net:"pos,step=1/16"`
}

// An asteroid is a boulder in a world that wraps.
type asteroid struct {
	Owner tickahead.PlayerID `net:"owner"`
	X, Y  float32            `net:"pos,step=1/16,wrap=65536"`
}

// A limpet is a boulder that can have a parent, whose ID takes 16 bytes more.
type limpet struct {
	Owner tickahead.PlayerID `net:"owner"`
	X, Y  float32            `net:"pos,step=1/16"`
	On    tickahead.ID       `net:"parent"`
}

type quarry struct {
	Miners    tickahead.Table[boulder]  `net:"len=100000,predict=own"`
	Boulders  tickahead.Table[boulder]  `net:"len=100000,predict=none"`
	Asteroids tickahead.Table[asteroid] `net:"len=100000,predict=none"`
	Limpets   tickahead.Table[limpet]   `net:"len=100000"`
}

type digging struct{ Right bool }

// idleCase is a world of boulders that hardly change, with one player who walks among them.
type idleCase struct {
	name string
	rate float64 // the default is 60
	// Of the boulders, that many move in each tick, and one is replaced if churn is set.
	moving                               int
	churn                                bool
	blind, looksBack, rewinds, recording bool
	// amongMiners keeps the boulders in the table that is predict=own.
	amongMiners bool
	// wraps keeps them as asteroids, and amongLimpets as limpets. With carries, one of them is a limpet's parent.
	wraps, amongLimpets, carries bool
	// atKeyframe measures while a recording's second keyframe is being made.
	atKeyframe bool
	// most is the bytes that a boulder may take on the server. A case without it is only for the benchmark.
	most float64
}

var idleCases = []idleCase{
	{name: "still", most: 300},
	{name: "still-at-128-Hz", rate: 128, most: 300},
	{name: "few-move", moving: 10, most: 300},
	{name: "come-and-go", moving: 10, churn: true, most: 300},
	{name: "rewinds", moving: 10, churn: true, rewinds: true, most: 300},
	{name: "recorded", moving: 10, churn: true, recording: true, most: 300},
	{name: "no-sight", moving: 10, churn: true, blind: true, most: 300},
	// SeenBy gives the step a second world.
	{name: "seen-by", looksBack: true, most: 300},
	{name: "seen-by-and-all-else", moving: 10, churn: true, rewinds: true, recording: true, looksBack: true, most: 300},
	{name: "seen-by-with-predict-own", moving: 10, churn: true, looksBack: true, amongMiners: true, most: 300},
	{name: "seen-by-with-wrap", moving: 10, churn: true, looksBack: true, wraps: true, most: 300},
	{name: "seen-by-with-a-parent", moving: 10, churn: true, looksBack: true, carries: true},
	{name: "with-parent-field", moving: 10, churn: true, amongLimpets: true},
	{name: "seen-by-with-parent-field", moving: 10, churn: true, looksBack: true, amongLimpets: true},
	{name: "at-keyframe", moving: 10, churn: true, rewinds: true, recording: true, atKeyframe: true},
	{name: "seen-by-at-keyframe", moving: 10, churn: true, rewinds: true, recording: true, looksBack: true, atKeyframe: true},
}

// pile is the table that a case keeps its boulders in.
type pile interface {
	add(x, y float32) tickahead.ID
	// disturb moves that many boulders, spread through the table, and with churn replaces one.
	disturb(moving int, churn bool)
}

type pileOf[T any] struct {
	table *tickahead.Table[T]
	place func(*T) (x, y *float32)
}

func (c idleCase) boulders(w *quarry) pile {
	plain := func(b *boulder) (x, y *float32) { return &b.X, &b.Y }
	switch {
	case c.amongMiners:
		return pileOf[boulder]{&w.Miners, plain}
	case c.wraps:
		return pileOf[asteroid]{&w.Asteroids, func(a *asteroid) (x, y *float32) { return &a.X, &a.Y }}
	case c.amongLimpets:
		return pileOf[limpet]{&w.Limpets, func(l *limpet) (x, y *float32) { return &l.X, &l.Y }}
	}
	return pileOf[boulder]{&w.Boulders, plain}
}

func (h pileOf[T]) add(x, y float32) tickahead.ID {
	var b T
	toX, toY := h.place(&b)
	*toX, *toY = x, y
	id, _ := h.table.Add(b)
	return id
}

func (h pileOf[T]) disturb(moving int, churn bool) {
	if moving == 0 {
		return
	}
	count, at := h.table.Len(), 0
	for id, b := range h.table.All() {
		if at%max(1, count/moving) == 0 {
			_, y := h.place(b)
			*y++
		}
		if churn && at == count*19/20 {
			h.table.Remove(id)
		}
		at++
	}
	if churn {
		h.add(0, 0)
	}
}

func (c idleCase) game(boulders int) tickahead.Game[quarry, digging] {
	game := tickahead.Game[quarry, digging]{
		TickRate: cmp.Or(c.rate, 60),
		Init: func(w *quarry, _ *tickahead.Tick[quarry, digging]) {
			for i := range boulders {
				id := c.boulders(w).add(float32(i%300*100), float32(i/300*100))
				if c.carries && i == 0 {
					w.Limpets.Add(limpet{On: id})
				}
			}
		},
		Step: func(w *quarry, t *tickahead.Tick[quarry, digging]) {
			for p := range t.Joined() {
				w.Miners.Add(boulder{Owner: p})
			}
			for _, miner := range w.Miners.OwnedBy(1) {
				if t.Input(miner.Owner).Right {
					miner.X++
				}
				if c.looksBack {
					t.OnServer(func() { t.SeenBy(miner.Owner) })
				}
			}
			t.OnServer(func() { c.boulders(w).disturb(c.moving, c.churn) })
		},
		Bot: func(_ *quarry, b tickahead.Bot) digging { return digging{b.Tick%6 < 3} },
	}
	if !c.blind {
		game.Sight = func(w *quarry, p tickahead.PlayerID, s *tickahead.Sight) {
			for id := range w.Miners.OwnedBy(p) {
				s.Around(id, 250)
			}
		}
	}
	return game
}

// memory plays until all has settled, and returns the bytes that the server and the client then hold.
func (c idleCase) memory(t testing.TB, boulders int) (server, client float64) {
	match := Match{Seed: 1, Players: 1, Link: Link{RTT: 100 * ms}}
	if c.recording {
		match.Record = io.Discard
	}
	before := settledBytes()
	sim := start(t, c.game(boulders), match)
	sim.Run(500 * ms)
	if c.rewinds {
		if err := sim.Player(0).ForceOffset(new(-60 * ms)); err != nil {
			t.Fatal(err)
		}
	}
	sim.Run(time.Second)
	if c.atKeyframe {
		sim.Run(9900*ms - sim.Now())
	}
	if c.blind {
		// An entity's older bases are kept for 2 s after it has arrived.
		sim.Run(3*time.Second + time.Duration(boulders)*100*time.Microsecond)
		if known := sim.Player(0).Stats().Entities; known < boulders {
			t.Fatalf("the client knows only %d entities", known)
		}
	}
	if c.rewinds && sim.ServerReport().Server.Rewinds == 0 {
		t.Fatal("the server has not rewound")
	}
	return splitMemory(sim, before)
}

// settledBytes is liveBytes without what waits in a sync.Pool, which takes two collections to free.
func settledBytes() float64 {
	runtime.GC()
	return liveBytes()
}

// splitMemory returns what the two ends have added to the heap. It leaves the simulation unusable.
func splitMemory[W, I any](sim *Sim[W, I], before float64) (server, client float64) {
	both := settledBytes() - before
	for _, p := range sim.players {
		p.node.core = nil
		p.node.session, p.node.predictor = nil, nil
	}
	server = settledBytes() - before
	runtime.KeepAlive(sim)
	return server, both - server
}

// eachBoulder returns the bytes that a boulder adds to a smaller world.
func (c idleCase) eachBoulder(t testing.TB, boulders int) (server, client float64) {
	few := 400
	if c.blind {
		// Both worlds must fill the learner's sample of rows, which has a fixed size.
		few = 4000
	}
	fewServer, fewClient := c.memory(t, few)
	server, client = c.memory(t, few+boulders)
	return (server - fewServer) / float64(boulders), (client - fewClient) / float64(boulders)
}

func TestAnIdleEntityTakesLittleMemory(t *testing.T) {
	if underRace {
		t.Skip("it has one goroutine, and counts memory")
	}
	for _, c := range idleCases {
		if c.most == 0 {
			continue
		}
		boulders := 4000
		if c.amongMiners || c.wraps {
			boulders = 16_000 // among fewer, the buffers of a fixed size would weigh too much
		}
		server, client := c.eachBoulder(t, boulders)
		t.Logf("%s: %.0f bytes on the server, and %.0f on the client", c.name, server, client)
		if server > c.most {
			t.Errorf("%s: an idle entity takes %.0f bytes on the server, want %.0f at most", c.name, server, c.most)
		}
	}
}

// allocatedPerAdd returns the bytes that a server allocates for each entity, while each of some steps adds that many.
func allocatedPerAdd(t testing.TB, each, steps int) float64 {
	game := tickahead.Game[quarry, digging]{TickRate: 1, Step: func(w *quarry, t *tickahead.Tick[quarry, digging]) {
		for i := 0; i < each && t.Number() <= int64(steps); i++ {
			w.Boulders.Add(boulder{})
		}
	}}
	sim := start(t, game, Match{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	sim.Run(time.Duration(steps)*second + 500*ms)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(each*steps)
}

func TestAGrowingTableLeavesLittleGarbage(t *testing.T) {
	if underRace {
		t.Skip("it has one goroutine, and counts memory")
	}
	for _, c := range []struct {
		each, steps int
		most        float64
	}{{40_000, 1, 140}, {4000, 10, 400}, {400, 100, 500}} {
		got := allocatedPerAdd(t, c.each, c.steps)
		t.Logf("%d adds in each of %d steps: %.0f bytes for each", c.each, c.steps, got)
		if got > c.most {
			t.Errorf("%d adds in each of %d steps allocate %.0f bytes each, want %.0f at most", c.each, c.steps, got, c.most)
		}
	}
}

type tileMap struct{ Tiles [1024][1024]uint8 }

// tileMemory returns the MiB that a tile map of 1 MiB takes, if one tile changes in each tick.
func tileMemory(t testing.TB, rate float64, looksBack bool) (server, client float64) {
	game := tickahead.Game[tileMap, digging]{
		TickRate: rate,
		Step: func(w *tileMap, t *tickahead.Tick[tileMap, digging]) {
			w.Tiles[t.Number()*37%1024][t.Number()%1024]++
			for p := range t.Players() {
				if looksBack {
					t.OnServer(func() { t.SeenBy(p) })
				}
			}
		},
	}
	before := settledBytes()
	sim := start(t, game, Match{Seed: 1, Players: 1, Link: Link{RTT: 40 * ms}})
	sim.Run(time.Second)
	server, client = splitMemory(sim, before)
	return server / (1 << 20), client / (1 << 20)
}

func TestALargeTileMapTakesLittleMemory(t *testing.T) {
	if underRace {
		t.Skip("it has one goroutine, and counts memory")
	}
	for _, looksBack := range []bool{false, true} {
		server, client := tileMemory(t, 60, looksBack)
		t.Logf("SeenBy %t: %.1f MiB on the server, and %.1f on the client", looksBack, server, client)
		if server > 32 {
			t.Errorf("SeenBy %t: the server takes %.1f MiB", looksBack, server)
		}
	}
}

// BenchmarkIdleMemory is the cases of the two tests, with 50,000 boulders.
func BenchmarkIdleMemory(b *testing.B) {
	report := func(name, unit string, measure func(*testing.B) (server, client float64)) {
		b.Run(name, func(b *testing.B) {
			var server, client float64
			for b.Loop() {
				server, client = measure(b)
			}
			b.ReportMetric(server, "server-"+unit)
			b.ReportMetric(client, "client-"+unit)
		})
	}
	for _, c := range idleCases {
		report(c.name, "B", func(b *testing.B) (server, client float64) { return c.eachBoulder(b, 50_000) })
	}
	for _, rate := range []float64{60, 128} {
		report(fmt.Sprintf("tiles-at-%.0f-Hz", rate), "MiB", func(b *testing.B) (server, client float64) { return tileMemory(b, rate, false) })
	}
	report("tiles-seen-by", "MiB", func(b *testing.B) (server, client float64) { return tileMemory(b, 60, true) })
}

// BenchmarkIdleTick is a tick among 50,000 boulders, of which the one player sees a dozen.
func BenchmarkIdleTick(b *testing.B) {
	const boulders, rate = 50_000, 60
	for _, c := range []idleCase{{name: "none-moves"}, {name: "ten-move", moving: 10, churn: true}, {name: "all-move", moving: boulders},
		{name: "seen-by", moving: 10, churn: true, looksBack: true}} {
		b.Run(c.name, func(b *testing.B) {
			sim := start(b, c.game(boulders), Match{Seed: 1, Players: 1})
			sim.Run(3 * time.Second)
			for b.Loop() {
				sim.Run(time.Second / rate)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/boulders, "ns/entity")
		})
	}
}
