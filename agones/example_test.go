package agones_test

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tickahead/tickahead/agones"
	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/server"
)

func ExampleSidecar() {
	srv, err := server.Listen(arena.Rules, server.Config{})
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = srv.Run(context.Background()) }()

	sidecar, err := agones.FromEnv()
	if err != nil {
		log.Fatal(err)
	} else if sidecar != nil {
		sidecar.Idle = 2 * time.Minute
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	sidecar.Attend(ctx, srv)
	_ = srv.Close()
	if err := sidecar.Shutdown(context.Background()); err != nil {
		log.Print(err)
	}
}
