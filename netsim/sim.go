package netsim

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Sim is a match in progress. It is not safe for concurrent use.
type Sim[W, I any] struct {
	network *network
	bot     func(*W, tickahead.Bot) I
	world   *bind.World
	players []*Player[W, I]
}

// New sets up a match at time zero, with match.Players players about to join.
func New[W, I any](game tickahead.Game[W, I], match Match) (*Sim[W, I], error) {
	bound, err := bind.New(game)
	if err != nil {
		return nil, err
	}
	seat := Seat{match.Link, match.Client, match.FrameRate}
	if err := cmp.Or(match.check(), seat.check()); err != nil {
		return nil, failure(err)
	}
	network, err := newNetwork(bound, match)
	if err != nil {
		return nil, failure(err)
	}
	s := &Sim[W, I]{network: network, bot: game.Bot, world: bound.NewWorld(step.Match{})}
	for range match.Players {
		if _, err := s.Join(seat); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Join adds a player, who starts to connect within a tick and is played by Game.Bot.
func (s *Sim[W, I]) Join(seat Seat) (*Player[W, I], error) {
	node, err := s.network.addNode(seat)
	if err != nil {
		return nil, failure(err)
	}
	p := &Player[W, I]{node: node, script: s.bot, inputs: s.network.game.NewInputs(), rand: rand.New(rand.NewPCG(s.network.random.Uint64(), 0))}
	node.controls = p.controls
	s.players = append(s.players, p)
	return p, nil
}

// Player returns the i-th player to be added, from 0.
func (s *Sim[W, I]) Player(i int) *Player[W, I] { return s.players[i] }

// Run moves time on by d.
func (s *Sim[W, I]) Run(d time.Duration) { s.network.run(d) }

// Now returns the time since the start.
func (s *Sim[W, I]) Now() time.Duration { return s.network.now }

// World returns a copy of the server's world, valid until the next call, and its tick.
func (s *Sim[W, I]) World() (w *W, tick int64) {
	now, frame := s.network.room().World()
	s.world.Load(frame)
	return bind.Value[W](s.world), int64(now)
}

// StallServer stops the server for d. Packets wait for it, as in a socket.
func (s *Sim[W, I]) StallServer(d time.Duration) { s.network.stalledUntil = s.network.now + d }

// Finish ends play and returns the report. To learn what became of the last
// presses, and whether the clients converge, it runs on for some seconds with
// the controls held, and then with clean links and a paused world. The Sim is of
// no more use afterwards.
func (s *Sim[W, I]) Finish() Report { return s.network.finish() }

// Player is one simulated client.
type Player[W, I any] struct {
	node   *node
	script func(*W, tickahead.Bot) I
	inputs *bind.Inputs
	rand   *rand.Rand
}

func (p *Player[W, I]) controls() []int32 {
	var controls I
	if p.script != nil {
		view, tick := p.View()
		controls = p.script(view, tickahead.Bot{Player: p.ID(), Tick: tick, Rand: p.rand})
	}
	return bind.InputRow(p.inputs, controls)
}

// Script makes script play in place of Game.Bot. It is called for each frame.
// With nil the player presses nothing.
func (p *Player[W, I]) Script(script func(w *W, b tickahead.Bot) I) { p.script = script }

// Hold keeps the player's controls as given, from the next frame on.
func (p *Player[W, I]) Hold(controls I) { p.script = func(*W, tickahead.Bot) I { return controls } }

// ID returns who the player plays as, or zero until it has joined.
func (p *Player[W, I]) ID() tickahead.PlayerID { return tickahead.PlayerID(p.node.player) }

// View returns what client.Client.View would, and its tick, or nil until the
// player has joined. It is valid until time moves on.
func (p *Player[W, I]) View() (w *W, tick int64) {
	predictor := p.node.predictor
	if predictor == nil {
		return nil, 0
	}
	return bind.Value[W](predictor.View()), int64(predictor.Tick())
}

// Stats returns the player's measures so far.
func (p *Player[W, I]) Stats() stats.Client { return p.node.stats() }

// SetLink replaces the player's link. Packets on their way arrive as they would have.
func (p *Player[W, I]) SetLink(link Link) error {
	if err := link.check("Link"); err != nil {
		return failure(err)
	}
	p.node.link = link
	return nil
}

// ForceOffset does what server.Server.ForceOffset does.
func (p *Player[W, I]) ForceOffset(offset *time.Duration) error {
	if err := p.node.network.room().ForceOffset(p.node.player, offset); err != nil {
		return failure(err)
	}
	return nil
}

// Stall blocks the player's game loop for d, as loading a level would. Its
// connection goes on.
func (p *Player[W, I]) Stall(d time.Duration) { p.node.stalledUntil = p.node.network.now + d }

// Leave closes the player's connection.
func (p *Player[W, I]) Leave() {
	p.node.session.End(p.node.clock.read(p.node.network.now), protocol.Ending{End: stats.Left})
	p.node.flush()
}
