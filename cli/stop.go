package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tickahead/tickahead/server"
)

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// brokenPipe is SIGPIPE, which has no name on wasm.
const brokenPipe = syscall.Signal(13)

// ownsSignals marks the context of Main. A caller of Run keeps its signals to itself.
type ownsSignals struct{}

// secondSignal returns a context that ends at the program's second signal, which
// would otherwise end the program, as a third then does.
func secondSignal(ctx context.Context, logger *slog.Logger) (hurried context.Context, release func()) {
	hurried, hurry := context.WithCancel(context.WithoutCancel(ctx))
	if ctx.Value(ownsSignals{}) == nil {
		return hurried, hurry
	}
	// In "serve | tee", Ctrl+C ends tee too, and the next line of the log would end the server.
	signal.Notify(make(chan os.Signal, 1), brokenPipe)
	signals, done := make(chan os.Signal, 2), make(chan struct{})
	signal.Notify(signals, stopSignals...)
	awaited := 2
	if ctx.Err() != nil {
		awaited = 1
	}
	go func() {
		defer close(done)
		for ; awaited > 0 && hurried.Err() == nil; awaited-- {
			select {
			case <-signals:
			case <-hurried.Done():
			}
		}
		if signal.Stop(signals); hurried.Err() == nil {
			logger.Info("hurrying; one more signal ends the program without waiting for its handlers")
			hurry()
		}
	}()
	return hurried, func() { hurry(); <-done }
}

// runUntil serves until ended does, or until interrupted does and the players have
// had up to drain to finish. It returns the rooms that were open as it began to stop.
func (h *host) runUntil(interrupted, ended context.Context, drain time.Duration) (rooms []*server.Room, err error) {
	hurried, release := secondSignal(interrupted, h.logger)
	defer release()
	running, stop := context.WithCancel(ended)
	defer stop()
	// The rooms are listed before they close, so the server has a context of its own.
	serving, closeServer := context.WithCancel(context.WithoutCancel(running))
	result := make(chan error, 1)
	go func() {
		result <- h.Run(serving)
		stop()
	}()
	select {
	case <-running.Done():
	case <-interrupted.Done():
	}
	rooms = h.Rooms()
	if drain > 0 && running.Err() == nil {
		defer context.AfterFunc(hurried, stop)()
		h.drain(running, drain)
	}
	h.logger.Info("stopping")
	closeServer()
	return rooms, <-result
}

func (h *host) drain(ctx context.Context, limit time.Duration) {
	// With no time to wait it only refuses joins, which the log must not announce any sooner.
	now, cancel := context.WithTimeout(ctx, 0)
	defer cancel()
	_ = h.Drain(now)
	h.logger.Info("draining; joins are refused, and another signal ends the matches", "players", h.Totals().Players, "limit", limit)
	ctx, cancel = context.WithTimeout(ctx, limit)
	defer cancel()
	_ = h.Drain(ctx) // whoever is left is told as the server closes
}
