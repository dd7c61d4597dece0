package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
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

	// web is among the plugins if the game has a Browser.
	web webFlags
}

// Validate is called by kong.
func (f *serveFlags) Validate() error {
	return cmp.Or(checkAddress("--listen", f.Listen), f.web.check(), protocol.CheckName("--name", f.Name), within("--max-players", f.MaxPlayers, 1, servercore.MaxPlayers),
		within("--duration", f.Duration, 0, maxDuration), checkTimeout(f.Timeout), f.Match.check())
}

func (p Program[W, I]) serve(ctx context.Context, flags *serveFlags, out *console) error {
	game, err := p.prepare(&flags.Match, flags.MaxPlayers)
	if err != nil {
		return err
	}
	want := hosting{server: flags.Match.config(), webFlag: "--web"}
	want.server.Addr, want.server.Name, want.server.MaxPlayers, want.server.Timeout = flags.Listen, flags.Name, flags.MaxPlayers, flags.Timeout
	if want.web, err = flags.web.config(); err != nil {
		return err
	}
	srv, err := p.host(ctx, game, want, out)
	if err != nil {
		return err
	}
	defer srv.release()
	srv.logger.Info("listening", "address", srv.Addr(), "game", game.Name)
	if srv.url != "" {
		srv.logger.Info("serving the page", "url", srv.url)
	}

	ctx, stop := withDuration(ctx, flags.Duration)
	defer stop()
	stopProgress := every(progressGap, func(time.Duration) {
		report := srv.Report()
		srv.logger.Info("running", "players", countConnected(report.Clients), "ticks", report.Server.Ticks, "rewinds", report.Server.Rewinds)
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
