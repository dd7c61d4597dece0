package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type traceFile struct{ name, path string }

// traceFiles lists the traces in order of name, or else returns a [skipped].
func (s *suite) traceFiles() (traces []traceFile, err error) {
	if s.traces == "" {
		return nil, skipped("this needs traces of matches; give their folder with `--traces`")
	}
	entries, err := os.ReadDir(s.traces)
	if err != nil {
		return nil, skipped(fmt.Sprintf("the folder of traces cannot be read: %v", err))
	}
	for _, entry := range entries {
		if name, isTrace := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".jsonl"); isTrace {
			traces = append(traces, traceFile{name, filepath.Join(s.traces, entry.Name())})
		}
	}
	if len(traces) == 0 {
		return nil, skipped("the folder of traces has no `.jsonl` or `.jsonl.gz` file")
	}
	return traces, nil
}

// ownCodecBytes is the mean payload of a snapshot in each game's own format, by
// trace and by how many snapshots back its base is.
var ownCodecBytes = map[string]map[int]float64{
	"ddnet_multeasy": {1: 524.8, 3: 645.1},
	"q3_ctf_a":       {1: 145.9, 3: 174.6},
	"q3_duel":        {1: 59.0, 3: 72.3},
	"qw_4on4":        {1: 129.9, 3: 138.1},
	"qw_duel":        {1: 35.3, 3: 36.8},
}

const ownCodecSources = "The games' own sizes were measured beforehand, not in this run. " +
	"Quake III (`q3_`): ioquake3's `msg.c` at 5956299e, player and entity bits only, on demos from mightycow/uberdemotools. " +
	"DDNet: Teeworlds' delta and Huffman code at 5d682733, on `Multeasymap_bench.demo` from ddnet/ddnet at 298287fb. " +
	"QuakeWorld (`qw_`): a size model of its format, 1 to 3% under the recorded bytes, on demos from vikpe/mvdparser; " +
	"that format has no entropy coding, so it is the weakest baseline."

func ownCodec(trace string, base int) float64 {
	if size, known := ownCodecBytes[trace][base]; known {
		return size
	}
	return unknown
}
