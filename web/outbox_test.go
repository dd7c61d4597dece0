package web

import (
	"slices"
	"testing"
	"time"
)

func TestOutboxKeepsBurstsButNotBacklogs(t *testing.T) {
	var o outbox
	now := time.Unix(0, 0)
	put := func(numbers ...byte) {
		for _, n := range numbers {
			o.put(now, []byte{n})
		}
	}
	want := func(what string, numbers ...byte) {
		t.Helper()
		var got []byte
		for packet, ok := o.take(now); ok; packet, ok = o.take(now) {
			got = append(got, packet...)
		}
		if !slices.Equal(got, numbers) {
			t.Errorf("%s: got %v, want %v", what, got, numbers)
		}
	}
	put(1, 2, 3)
	now = now.Add(slowAfter)
	want("a burst", 1, 2, 3)

	put(4, 5)
	now = now.Add(slowAfter + 1)
	put(6, 7, 8)
	want("a slow browser", 8)

	put(9, 10)
	want("one that has caught up", 9, 10)

	var many []byte
	for n := range byte(outboxPackets + 5) {
		many = append(many, n)
	}
	put(many...)
	want("too many at once", many[5:]...)
}
