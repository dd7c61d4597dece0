package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/core/clientcore"
	"github.com/tickahead/tickahead/internal/core/servercore"
	"github.com/tickahead/tickahead/internal/tool/pause"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/stats"
)

type botsFlags struct {
	Addr     string         `arg:"" help:"The server, as host or host:port, or a lobby's http or https URL."`
	Count    int            `default:"1" help:"How many bots."`
	Duration time.Duration  `placeholder:"D" help:"Leave after playing this long. The default is to play until interrupted."`
	Timeout  time.Duration  `default:"10s" help:"Give up after this much silence."`
	Name     string         `default:"bot" help:"The bots' name. With more than one, each gets a number after it."`
	Join     joinFlags      `embed:""`
	Lobby    lobbyJoinFlags `embed:""`
	Player   playerFlags    `embed:""`
	JSON     bool           `name:"json" help:"Print the report as JSON."`
}

// lobbyJoinFlags say what each bot asks a lobby for. The default is quick play.
type lobbyJoinFlags struct {
	Invite string            `placeholder:"CODE" help:"Join the room of this invite, through a lobby."`
	Mode   string            `placeholder:"NAME" help:"Wait in a lobby's queue for a match of this mode, such as 2v2."`
	Region string            `placeholder:"NAME" help:"Take only a lobby's servers of this region."`
	Label  map[string]string `placeholder:"NAME=VALUE" help:"Take only a lobby's rooms with this label. It can be repeated."`
}

func (f *lobbyJoinFlags) isSet() bool { return f.Invite+f.Mode+f.Region != "" || len(f.Label) > 0 }

func (f *lobbyJoinFlags) apply(config *client.Config) {
	config.Invite = f.Invite
	config.Mode = f.Mode
	config.Region = f.Region
	config.Labels = f.Label
}

func (f *botsFlags) throughLobby() bool { return strings.Contains(f.Addr, "://") }

// Validate is called by kong.
func (f *botsFlags) Validate() error {
	if f.Lobby.isSet() && !f.throughLobby() {
		return fmt.Errorf("--invite, --mode, --region and --label are for a lobby, and %q is not a lobby's URL", f.Addr)
	}
	if _, port, err := net.SplitHostPort(f.Addr); err == nil && !f.throughLobby() {
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return fmt.Errorf("the address is %q; its port must be from 1 to 65535", f.Addr)
		}
	}
	return cmp.Or(within("--count", f.Count, 1, servercore.MaxPlayers), within("--duration", f.Duration, 0, maxDuration),
		checkTimeout(f.Timeout), protocol.CheckName("--name", f.nameOf(f.Count-1)), f.Join.check(), f.Player.check())
}

func (f *botsFlags) nameOf(i int) string { return numbered(f.Name, i, f.Count) }

// numbered returns the name of the i-th of count.
func numbered(name string, i, count int) string {
	if count == 1 {
		return name
	}
	return fmt.Sprintf("%s %d", name, i+1)
}

// joinGap spreads the joins out, to stay under a server's limit on handshakes.
const joinGap = 3 * time.Millisecond

func (p Program[W, I]) bots(ctx context.Context, flags *botsFlags, out *console) error {
	if err := flags.Join.load(flags.Count); err != nil {
		return err
	}
	report := stats.Report{Clients: make([]stats.Client, flags.Count)}
	failures := make([]error, flags.Count)
	var playing atomic.Int32
	var bots sync.WaitGroup
	for i := range flags.Count {
		bots.Go(func() { report.Clients[i], failures[i] = p.bot(ctx, flags, i, &playing) })
	}
	stopProgress := every(progressGap, func(elapsed time.Duration) {
		out.logf("%v: %d of %d bots are playing", elapsed, playing.Load(), flags.Count)
	})
	bots.Wait()
	stopProgress()

	var first error
	failed := 0
	for i, err := range failures {
		if errors.Is(err, clientcore.ErrUnpinned) {
			return errors.New(`the tokens were not sent, since nothing says which server may have them; give --server-key, here or to the command "token"`)
		} else if err != nil && report.Clients[i].End == "" {
			return err // it never reached the network
		} else if err != nil {
			first = cmp.Or(first, fmt.Errorf("%s: %w%s", flags.nameOf(i), err, flags.remedy(report.Clients[i].End)))
			failed++
		}
	}
	if failed > 0 {
		first = fmt.Errorf("%d of %d bots were refused or dropped; the first was %w", failed, flags.Count, first)
	}
	return errors.Join(out.report(report, flags.JSON), first)
}

// bot plays the i-th bot from its join to its end.
func (p Program[W, I]) bot(ctx context.Context, flags *botsFlags, i int, playing *atomic.Int32) (stats.Client, error) {
	config := flags.Player.config(flags.Timeout)
	config.Name = flags.nameOf(i)
	flags.Join.apply(&config, i)
	flags.Lobby.apply(&config)
	pause.For(ctx, time.Duration(i)*joinGap)
	c, err := client.Dial(ctx, p.Game, flags.Addr, config)
	if refusal, refused := errors.AsType[*client.Error](err); refused {
		return stats.Client{Name: config.Name, End: refusal.End}, err
	} else if err != nil && ctx.Err() != nil {
		return stats.Client{Name: config.Name, End: stats.Left}, errors.New("interrupted before it had joined")
	} else if err != nil {
		return stats.Client{}, err
	}
	playing.Add(1)
	defer playing.Add(-1)
	ctx, stop := withDuration(ctx, flags.Duration)
	defer stop()

	bot := p.Game.Bot
	if flags.Player.Idle {
		bot = nil
	}
	err = play(ctx, c, bot, i, flags.Count)
	return c.Stats(), err
}

// play lets bot, if there is one, play as the i-th of count until ctx or the connection ends. It closes c.
func play[W, I any](ctx context.Context, c *client.Client[W, I], bot func(*W, tickahead.Bot) I, i, count int) (err error) {
	// Every client's ticks fall due at the same moment, but real players' frames do not.
	// So each bot updates at its own offset within the tick.
	phase := c.TickLength() * time.Duration(i) / time.Duration(count+1)
	turn := tickahead.Bot{Player: c.Player(), Rand: rand.New(rand.NewPCG(rand.Uint64(), 0)), Send: c.Send}
	for err == nil && ctx.Err() == nil {
		var controls I
		if bot != nil {
			controls = bot(c.View(), turn)
		}
		var frame client.Frame
		frame, err = c.Update(controls)
		turn.Tick = frame.Tick
		time.Sleep(time.Until(frame.NextTick.Add(phase)))
	}
	return errors.Join(err, c.Close())
}

// remedy says what to do about a way of being refused or dropped.
func (f *botsFlags) remedy(end stats.End) string {
	if end == stats.Timeout && f.throughLobby() {
		return "; check that the lobby is up at that URL, and that UDP can reach its servers"
	}
	return remedies[end]
}

var remedies = map[stats.End]string{
	stats.ServerFull:   "; lower --count, or start the server with a higher --max-players",
	stats.WrongGame:    "; build the bots and the server from the same version of the same game",
	stats.Timeout:      "; check that a server runs at that address (demo needs --listen), and that UDP can reach it",
	stats.Unauthorized: "; ask whoever runs the server for its --password, a --token or its --server-key",
	stats.ServerClosed: "; start the server again",
}
