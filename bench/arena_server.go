package main

import (
	"context"
	"errors"

	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
)

// serveArena is the real server, with its default settings.
func serveArena(j job) error {
	rules, err := arena.New(j.Players, 0)
	if err != nil {
		return err
	}
	srv, err := server.Listen(rules, server.Config{Addr: anyLoopbackPort, MaxPlayers: j.Players})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- srv.Run(ctx) }()
	err = j.answer(srv.Addr().String(), func() reading { return readReport(srv.Report()) })
	stop()
	return errors.Join(err, <-ended)
}

func readReport(report stats.Report) reading {
	r := reading{Ticks: report.Server.Ticks, RewoundTicks: report.Server.RewoundTicks}
	for _, c := range report.Clients {
		r.Snapshots += int64(c.Snapshots)
		r.LateInputs += int64(c.LateInputs)
		if c.End == stats.Connected {
			r.Clients++
		}
	}
	return r
}
