// Command verify steps a recording of arena again. CI builds it for other CPUs,
// which takes a fraction of the time that all of cmd/tickahead would.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"

	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/replay"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r, err := replay.Open(arena.Rules, file)
	if err == nil {
		err = r.Verify(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d ticks verify on %s\n", r.Tick(), runtime.GOARCH)
}
