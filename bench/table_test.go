package main

import "testing"

func TestCodecTableLeavesUnknownTracesOutOfTheMeanGain(t *testing.T) {
	traces := []traceFile{{name: "q3_duel"}, {name: "qw_duel"}, {name: "a|b"}}
	results := []codecResult{{72.3 / 2, 1000, 100, 2000}, {36.8 / 8, 1000, 100, 4000}, {10, 1000, 100, 8000}}
	const want = `| Trace | Bytes | The game's own | Times smaller | Whole packet | zlib's bytes | Encoding µs | zlib's µs | Time over zlib's |
|---|--:|--:|--:|--:|--:|--:|--:|--:|
| q3_duel | 36.1 | 72.3 | 2.00 | 86.2 | 100.0 | 1.0 | 2.0 | 0.500 |
| qw_duel | 4.6 | 36.8 | 8.00 | 54.6 | 100.0 | 1.0 | 4.0 | 0.250 |
| a\|b | 10.0 | – | – | 60.0 | 100.0 | 1.0 | 8.0 | 0.125 |
| Geometric mean |  |  | 4.00 |  |  |  |  | 0.250 |`
	if got := codecTable(traces, results, 3, 50).String(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestARoomThatFallsBehindIsMarked(t *testing.T) {
	full := reading{Elapsed: 1e9, Ticks: 60, Clients: 1, Snapshots: 60, DownPackets: 60, UpPackets: 60}
	slow := full
	slow.DownPackets = 30
	if a, b := roomRow("room", full, full)[0], roomRow("room", slow, full)[0]; a != "room" || b != "room (fell behind)" {
		t.Errorf("the labels are %q and %q", a, b)
	}
}
