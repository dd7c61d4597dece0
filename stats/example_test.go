package stats_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/netsim"
	"github.com/tickahead/tickahead/stats"
)

func ExampleReport() {
	sim, err := netsim.New(arena.Rules, netsim.Match{Players: 1, Link: netsim.Link{RTT: 100 * time.Millisecond}})
	if err != nil {
		log.Fatal(err)
	}
	sim.Run(3 * time.Second)

	report := sim.ServerReport() // as a server's Report is
	for _, c := range report.Clients {
		if c.End == stats.Connected {
			fmt.Printf("%s has a ping of %.0f ms\n", c.Name, c.PingAvgMs)
		}
	}
	// Output: player 1 has a ping of 100 ms
}
