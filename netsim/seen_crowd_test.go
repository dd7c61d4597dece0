package netsim

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
)

// A strafer takes about 50 bytes of each snapshot, since Noise cannot be predicted.
type strafer struct {
	X      float64 `net:"pos,step=1/256"`
	Ducked bool
	Noise  [12]uint32
}

type crowdWorld struct {
	Strafers tickahead.Table[strafer] `net:"len=200,predict=none"`
	Murals   tickahead.Table[mural]   `net:"len=1,predict=none"`
}

// A mural is too large for a packet.
type mural struct{ Paint [600]uint32 }

// crowd is what a test can change during a match.
type crowd struct {
	targets int
	// paints has a mural change in every tick.
	paints bool
}

type crowdInput struct {
	Shot int32 `net:"hold"`
	Fire bool  `net:"press"`
}

type (
	crowdTick   = tickahead.Tick[crowdWorld, crowdInput]
	crowdPlayer = Player[crowdWorld, crowdInput]
)

// A sighting is the strafers that one shot was aimed at, or was judged against.
type sighting map[tickahead.ID]strafer

func sightingOf(w *crowdWorld) sighting {
	s := sighting{}
	for id, target := range w.Strafers.All() {
		s[id] = *target
	}
	return s
}

// strafing returns a game whose targets run at 6 m/s, and turn round and change their stance about
// twice a second. Once a second one is replaced. It keeps what each shot was judged against.
func strafing(c *crowd, judged map[int32]sighting) tickahead.Game[crowdWorld, crowdInput] {
	move := func(w *crowdWorld, t *crowdTick) {
		random := t.Rand()
		for id := range w.Strafers.All() {
			if t.Number()%60 == 0 {
				w.Strafers.Remove(id)
			}
			break
		}
		for w.Strafers.Len() < c.targets {
			w.Strafers.Add(strafer{Noise: [12]uint32{uint32(random.IntN(1000))}})
		}
		if c.paints && w.Murals.Len() == 0 {
			w.Murals.Add(mural{})
		}
		for _, m := range w.Murals.All() {
			for i := range m.Paint {
				m.Paint[i] = random.Uint32()
			}
		}
		for _, s := range w.Strafers.All() {
			age := t.Number() + int64(s.Noise[0])
			s.X = math.Abs(float64(age%62-31)) / 10
			s.Ducked = age/29%2 == 0
			for i := 1; i < len(s.Noise); i++ {
				s.Noise[i] = random.Uint32()
			}
		}
	}
	return tickahead.Game[crowdWorld, crowdInput]{Step: func(w *crowdWorld, t *crowdTick) {
		t.OnServer(func() {
			move(w, t)
			if in := t.Input(1); in.Fire {
				judged[in.Shot] = sightingOf(t.SeenBy(1))
			}
		})
	}}
}

// verdicts compares what was drawn with SeenBy, for each target of each shot.
type verdicts struct {
	targets float64
	// A target that only one of the two has counts as a wrong stance.
	wrongStances float64
	// These count the targets that are over 1 cm, and over 10 cm, from where they were drawn.
	offBy1, offBy10 float64
}

func (v *verdicts) add(drawn, judged sighting) {
	for id, d := range drawn {
		v.targets++
		j, found := judged[id]
		if !found || j.Ducked != d.Ducked {
			v.wrongStances++
		}
		if found && math.Abs(j.X-d.X) > 0.01 {
			v.offBy1++
		}
		if found && math.Abs(j.X-d.X) > 0.1 {
			v.offBy10++
		}
	}
	for id := range judged {
		if _, found := drawn[id]; !found {
			v.wrongStances++
		}
	}
}

// crowdMatch has a round trip of 60 to 198 ms, and up to 15 ms of jitter.
func crowdMatch(seed uint64, loss float64, config client.Config) Match {
	step := time.Duration(seed % 4)
	link := Link{RTT: (60 + 46*step) * ms, Jitter: 5 * step * ms, Loss: loss}
	return Match{Players: 1, Seed: seed, FrameRate: []float64{144, 60}[seed%2], Link: link, Client: config}
}

// shoot fires ten shots a second, from when the byte rate has stopped growing. midway, if it is not nil,
// is called after the first second of that, and can change the link or the crowd.
func (v *verdicts) shoot(t testing.TB, targets int, match Match, length time.Duration, midway func(*crowdPlayer, *crowd)) stats.Client {
	drawn := map[int32]sighting{}
	judged := map[int32]sighting{}
	c := crowd{targets: targets}
	sim := start(t, strafing(&c, judged), match)
	sim.Run(4 * time.Second)
	for range 10 {
		rate := sim.ServerReport().Clients[0].DownByteLimit
		sim.Run(time.Second)
		if sim.ServerReport().Clients[0].DownByteLimit == rate {
			break
		}
	}
	frames := int32(0)
	sim.Player(0).Script(func(w *crowdWorld, _ tickahead.Bot) crowdInput {
		frames++
		fires := frames%int32(match.FrameRate/10) == 0
		if fires {
			drawn[frames] = sightingOf(w)
		}
		return crowdInput{frames, fires}
	})
	sim.Run(time.Second)
	if midway != nil {
		midway(sim.Player(0), &c)
	}
	sim.Run(length - time.Second)
	for shot := range judged {
		v.add(drawn[shot], judged[shot])
	}
	return sim.Player(0).Stats()
}

func TestSeenByIsWhatWasDrawnThoughSnapshotsLackPackets(t *testing.T) {
	heavy(t)
	var targets, wrongPlaces float64
	for seed := range *viewSeeds {
		c := []struct{ rate, loss float64 }{{60, 0.1}, {60, 0.02}, {30, 0.05}, {60, 0.05}, {20, 0.02}}[seed%5]
		match := crowdMatch(seed, c.loss, client.Config{SnapshotRate: c.rate})
		match.Link.MaxPayload = 600
		var v verdicts
		report := v.shoot(t, 16+6*int(seed%3), match, 4*time.Second, nil)
		targets += v.targets
		wrongPlaces += v.offBy1
		between(t, "the packets of a snapshot", report.DownPacketsPerS/c.rate, 1.5, 4)
		between(t, fmt.Sprintf("seed %d: the targets at another stance", seed), v.wrongStances, 0, 0)
	}
	t.Logf("%v of %v targets were at another place", wrongPlaces, targets)
	between(t, "the targets in a match", targets/float64(*viewSeeds), 500, 1200)
	// The server does not know of a correction that is still fading.
	between(t, "the share of targets at another place", wrongPlaces/targets, 0, 0.02)
}

func TestSeenByIsWhatWasDrawnWhileTheRateGrowsWithTheWorld(t *testing.T) {
	heavy(t)
	for seed := range *viewSeeds {
		match := crowdMatch(seed, 0, client.Config{SnapshotRate: []float64{60, 30, 20}[seed%3]})
		var v verdicts
		v.shoot(t, 40, match, 3*time.Second, func(_ *crowdPlayer, c *crowd) { c.targets = 70 })
		between(t, "the targets in a match", v.targets, 1500, 1900)
		between(t, fmt.Sprintf("seed %d: the targets at another stance", seed), v.wrongStances, 0, 0)
	}
}

// The targets alone take about 20 kB/s.
func TestSeenByIsWhatWasDrawnWhileFragmentsWantTheRate(t *testing.T) {
	heavy(t)
	for _, rate := range []float64{17_000, 26_000} {
		var v verdicts
		v.shoot(t, 20, crowdMatch(0, 0, client.Config{SnapshotRate: 20}), 5*time.Second, func(p *crowdPlayer, c *crowd) {
			mustSend(t, p.SetByteRate(rate))
			c.paints = true
		})
		between(t, "the targets", v.targets, 900, 1100)
		between(t, fmt.Sprintf("at %v B/s, the targets at another stance", rate), v.wrongStances, 0, 0)
	}
}

// Sudden loss starts a trial. Even without one, the view would at first run past its newest snapshot now and then.
func TestSeenByIsSeldomWrongInATrialOfLoss(t *testing.T) {
	heavy(t)
	var v verdicts
	for seed := range *viewSeeds {
		match := crowdMatch(seed, 0.01, client.Config{})
		lossy := match.Link
		lossy.Loss = 0.16
		v.shoot(t, 20, match, 4*time.Second, func(p *crowdPlayer, _ *crowd) { mustSend(t, p.SetLink(lossy)) })
	}
	between(t, "the share of targets at another stance", v.wrongStances/v.targets, 0, 0.001)
}

func TestEntitiesTakeTurnsOnceAShortfallHasLasted(t *testing.T) {
	heavy(t)
	sim := start(t, strafing(&crowd{targets: 20}, nil), crowdMatch(0, 0, client.Config{SnapshotRate: 20}))
	packets := record(sim)
	sim.Run(3 * time.Second)
	mustSend(t, sim.Player(0).SetByteRate(16_000))
	sim.Run(9 * time.Second)
	between(t, "the largest snapshot at first", float64(packets.largestPlay(5*time.Second, 7*time.Second)), 900, 1200)
	between(t, "the largest snapshot later", float64(packets.largestPlay(10*time.Second, 12*time.Second)), 600, 850)
}

func TestWithoutLagCompensationTheViewDoesNotWaitForPackets(t *testing.T) {
	heavy(t)
	delay := func(lagCompensation time.Duration) float64 {
		match := crowdMatch(0, 0.1, client.Config{SnapshotRate: 20})
		match.Server.LagCompensation = lagCompensation
		match.Link.MaxPayload = 600
		report := new(verdicts).shoot(t, 28, match, 5*time.Second, nil)
		return report.InterpolationDelayMs
	}
	between(t, "the delay that waiting adds", delay(0)-delay(server.NoLagCompensation), 25, 200)
}

// BenchmarkShotsAtACrowd gives the manual's figures. It times nothing.
func BenchmarkShotsAtACrowd(b *testing.B) {
	const seeds = 4
	run := func(targets int, loss float64, config client.Config) {
		name := fmt.Sprintf("%d-targets,%v-Hz,loss=%v,cap=%v", targets, config.SnapshotRate, loss, config.ByteRate)
		b.Run(name, func(b *testing.B) {
			var v verdicts
			var delay float64
			for b.Loop() {
				v = verdicts{}
				delay = 0
				for seed := range uint64(seeds) {
					report := v.shoot(b, targets, crowdMatch(seed, loss, config), 15*time.Second, nil)
					delay += report.InterpolationDelayMs / seeds
				}
			}
			b.ReportMetric(100*v.wrongStances/v.targets, "%-stance")
			b.ReportMetric(100*v.offBy1/v.targets, "%-1cm")
			b.ReportMetric(100*v.offBy10/v.targets, "%-10cm")
			b.ReportMetric(delay, "delay-ms")
		})
	}
	for _, rate := range []float64{60, 20} {
		run(15, 0.05, client.Config{SnapshotRate: rate})
		for _, loss := range []float64{0.02, 0.05, 0.1} {
			run(75, loss, client.Config{SnapshotRate: rate})
		}
	}
	run(160, 0.02, client.Config{SnapshotRate: 60})
	run(75, 0.02, client.Config{SnapshotRate: 20, ByteRate: 32_000})
}
