// Command bench runs Tickahead's benchmarks beside its peers, and prints the
// Markdown tables of docs/performance.md.
//
//	go run -C bench . [--parts codec,server,...] [--traces DIR] [--duration D]
//
// Servers and their clients are separate processes, on loopback only.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// part is one section of the results. Its run prints with the suite's methods,
// and returns a [skipped] if its data or a tool is missing.
type part struct {
	name, title string
	run         func(*suite) error
}

var parts = []part{
	{"codec", "The codec on real matches", codecPart},
	{"server", "The server beside a bare socket", serverPart},
	{"release", "Beside the first release", releasePart},
	{"measures", "Keeping measures", measuresPart},
	{"rooms", "Rooms", roomsPart},
	{"colyseus", "Beside Colyseus", colyseusPart},
	{"growth", "Growth", growthPart},
	{"idle", "What does not change", idlePart},
	{"shadow", "The shadow", shadowPart},
	{"scaling", "Ten times the work", scalingPart},
	{"sight", "Sight", sightPart},
	{"client", "The client", clientPart},
	{"bots", "Bots", botsPart},
	{"simulator", "The simulator", simulatorPart},
	{"record", "Recordings", recordPart},
	{"traffic", "Reading a capture, beside TShark", trafficPart},
}

// maxPlayers keeps the arena small enough for the 16-bit positions of the Colyseus room.
const maxPlayers = 250

// maxRooms is under the server's default limit.
const maxRooms = 1000

func main() {
	playRoleIfChild()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	s := &suite{results: stdout, log: stderr, codecResults: map[codecRun]codecResult{}}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	names := flags.String("parts", partNames(), "the parts to run, separated by commas")
	flags.StringVar(&s.traces, "traces", os.Getenv("TICKAHEAD_TRACES"), "the `folder` of traces, from bench/; the default is $TICKAHEAD_TRACES")
	flags.DurationVar(&s.duration, "duration", 15*time.Second, "how long each match is measured for")
	flags.DurationVar(&s.warmUp, "warm-up", 5*time.Second, "how long a match runs after the last join before it is measured")
	flags.IntVar(&s.players, "players", 128, "the players in the parts server, release, colyseus and bots")
	flags.IntVar(&s.rooms, "rooms", 100, "the rooms in the part rooms")
	flags.StringVar(&s.release, "release", firstRelease, "the `commit` that the part release compares with")
	flags.StringVar(&s.profiles, "profiles", "", "save CPU profiles of the measured Go processes in this `folder`, which slows them a little")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	chosen, err := chooseParts(*names)
	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("%q is not a flag; name parts with --parts", flags.Arg(0))
	case s.duration < 100*time.Millisecond || s.warmUp < 0:
		err = errors.New("--duration must be at least 100ms, and --warm-up cannot be negative")
	case s.players < 1 || s.players > maxPlayers:
		err = fmt.Errorf("--players must be from 1 to %d", maxPlayers)
	case s.rooms < 1 || s.rooms > maxRooms:
		err = fmt.Errorf("--rooms must be from 1 to %d", maxRooms)
	}
	if err != nil {
		s.progress("%v", err)
		return 2
	}
	if err := s.run(chosen); err != nil {
		s.progress("%v", err)
		return 1
	}
	return 0
}

func partNames() string {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	return strings.Join(names, ",")
}

func chooseParts(names string) (chosen []part, err error) {
	for name := range strings.SplitSeq(names, ",") {
		at := slices.IndexFunc(parts, func(p part) bool { return p.name == strings.TrimSpace(name) })
		if at < 0 {
			return nil, fmt.Errorf("there is no part %q; the parts are %s", name, partNames())
		}
		chosen = append(chosen, parts[at])
	}
	return chosen, nil
}
