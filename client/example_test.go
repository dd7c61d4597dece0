package client_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/server"
)

func ExampleClient() {
	ctx := context.Background()
	srv, err := server.Listen(arena.Rules, server.Config{Addr: server.NoSocket, Name: "Friday night"})
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = srv.Run(ctx) }()
	defer func() { _ = srv.Close() }()

	// For a server elsewhere: client.Dial(ctx, arena.Rules, "example.com", config).
	c, err := client.Attach(ctx, arena.Rules, srv.Pipe(), client.Config{Name: "ada"})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	for {
		frame, err := c.Update(arena.Input{}) // a game reads its keys here
		if err != nil {
			log.Fatal(err)
		}
		for _, ship := range c.View().Ships.OwnedBy(c.Player()) { // and draws here
			fmt.Println("player", ship.Owner, "has a ship on", c.ServerName())
			return
		}
		time.Sleep(time.Until(frame.NextTick))
	}
	// Output: player 1 has a ship on Friday night
}
