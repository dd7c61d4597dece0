package stepcheck_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/stepcheck"
)

func ExampleRun() {
	type World struct {
		Heat uint8 `net:"max=100"`
	}
	type Input struct{}
	game := tickahead.Game[World, Input]{Step: func(w *World, _ *tickahead.Tick[World, Input]) { w.Heat += 10 }}

	report, err := stepcheck.Run(context.Background(), game, stepcheck.Config{Duration: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Println(finding.Path, "is", finding.Kind, "from tick", finding.Tick)
	}
	// Output: World.Heat is clamped from tick 11
}
