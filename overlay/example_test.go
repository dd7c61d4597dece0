package overlay_test

import (
	"fmt"
	"image"
	"log"
	"time"

	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/netsim"
	"github.com/tickahead/tickahead/overlay"
)

func ExampleOverlay() {
	sim, err := netsim.New(arena.Rules, netsim.Match{Players: 1})
	if err != nil {
		log.Fatal(err)
	}
	sim.Run(time.Second)

	// A game passes its client, in each frame, and gives picture.Pix to its engine.
	var graph overlay.Overlay
	picture := image.NewRGBA(image.Rect(0, 0, overlay.Width, overlay.Height))
	graph.Draw(picture, sim.Player(0))
	fmt.Println(picture.Bounds().Size(), "drawn:", picture.RGBAAt(0, 0).A > 0)
	// Output: (276,132) drawn: true
}
