package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/server"
)

type serveFlags struct {
	Listen     string        `default:":24785" help:"The UDP address to listen on."`
	Name       string        `placeholder:"TEXT" help:"The server's name."`
	MaxPlayers int           `default:"256" help:"Refuse players beyond this many."`
	Duration   time.Duration `placeholder:"D" help:"Stop after this long. The default is to run until interrupted."`
	Timeout    time.Duration `default:"10s" help:"Drop a client after this much silence."`
	Match      matchFlags    `embed:""`
	kong.Plugins
	JSON bool `name:"json" help:"Print the report as JSON."`
}

// Validate is called by kong.
func (f *serveFlags) Validate() error {
	_, port, err := net.SplitHostPort(f.Listen)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return fmt.Errorf("--listen is %q; write it as host:port or :port, with a port up to 65535", f.Listen)
	}
	return cmp.Or(protocol.CheckName("--name", f.Name), within("--max-players", f.MaxPlayers, 1, servercore.MaxPlayers),
		within("--duration", f.Duration, 0, maxDuration), checkTimeout(f.Timeout), f.Match.check())
}

func (p Program[W, I]) serve(ctx context.Context, flags *serveFlags, out *console) error {
	game, err := p.prepare(&flags.Match, flags.MaxPlayers)
	if err != nil {
		return err
	}
	config := flags.Match.config()
	config.Addr, config.Name, config.MaxPlayers, config.Timeout = flags.Listen, flags.Name, flags.MaxPlayers, flags.Timeout
	config.Logger = slog.New(slog.NewTextHandler(out, nil))
	if p.Handlers != nil {
		config.Handlers = p.Handlers(config.Logger)
	}
	srv, err := server.Listen(game, config)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w; stop what is using that port, or give another with --listen", err)
	} else if err != nil {
		return err
	}
	config.Logger.Info("listening", "address", srv.Addr(), "game", game.Name)

	ctx, stop := withDuration(ctx, flags.Duration)
	defer stop()
	stopProgress := every(progressGap, func(time.Duration) {
		report := srv.Report()
		config.Logger.Info("running", "players", countConnected(report.Clients), "ticks", report.Server.Ticks, "rewinds", report.Server.Rewinds)
	})
	err = srv.Run(ctx)
	stopProgress()
	return errors.Join(err, out.report(srv.Report(), flags.JSON))
}

// withDuration ends ctx after d, unless that is zero.
func withDuration(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if d == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, d)
}
