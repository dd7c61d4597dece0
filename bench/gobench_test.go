package main

import (
	"reflect"
	"testing"
)

func TestGoBenchmarksAreReadByNameAndUnit(t *testing.T) {
	got := parseBenchmarks("goos: linux\nBenchmarkIdle/in-their-own-table-2 \t 15\t 7.5 ns/op\t 45.00 B/packet\nBenchmarkTick \t 1\t 9 ns/op\nPASS\n")
	want := map[string]measures{"in-their-own-table": {"ns/op": 7.5, "B/packet": 45}, "Tick": {"ns/op": 9}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
