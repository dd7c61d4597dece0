package replay_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/netsim"
	"github.com/tickahead/tickahead/replay"
)

func ExampleReplay() {
	var file bytes.Buffer
	if _, err := netsim.Run(arena.Rules, netsim.Match{Players: 2, Duration: time.Second, Record: &file}); err != nil {
		log.Fatal(err)
	}

	r, err := replay.Open(arena.Rules, bytes.NewReader(file.Bytes()))
	if err != nil {
		log.Fatal(err)
	}
	if err := r.SeekTo(30); err != nil {
		log.Fatal(err)
	}
	fmt.Println("tick", r.Tick(), "of", r.Info().Game, "has players", r.Players())
	fmt.Println("the rest steps as it was recorded:", r.Verify(context.Background()) == nil)
	// Output:
	// tick 30 of arena has players [1 2]
	// the rest steps as it was recorded: true
}
