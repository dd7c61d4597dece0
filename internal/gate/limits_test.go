package gate

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
)

func TestAnAdmissionAtItsBoundsAndPast(t *testing.T) {
	type none = struct{}
	load := tickahead.NewServerCommand[bool]("load")
	game, err := bind.New(tickahead.Game[none, none]{Step: func(*none, *tickahead.Tick[none, none]) {}, Uses: tickahead.Uses{load}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		account, name, commands int
		want                    string
	}{{128, 128, 16, ""}, {129, 128, 16, "Account"}, {128, 129, 16, "Name"}, {128, 128, 17, "17 commands"}} {
		_, err := Admit(game, strings.Repeat("a", c.account), strings.Repeat("n", c.name), slices.Repeat([]tickahead.Parcel{load.With(true)}, c.commands))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestBansAreBounded(t *testing.T) {
	d := Door{bans: slices.Repeat([]Ban{{Until: clock.Never}}, 10_000-1)}
	last, oneMore := netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("192.0.2.2/32")
	for range 2 { // the second replaces the first
		if _, err := d.Ban(0, last, 0, ""); err != nil {
			t.Error(err)
		}
	}
	if _, err := d.Ban(0, oneMore, 0, ""); err == nil || !strings.Contains(err.Error(), "10000 bans") {
		t.Errorf("one more gives %v", err)
	}
}

func TestAnAddressHasItsJoinsForAMinute(t *testing.T) {
	d := Door{joins: map[netip.Prefix]clock.Instant{}}
	if err := d.config.complete(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		at   time.Duration
		from string
		want int
	}{
		{0, "192.0.2.1:1", 512}, {0, "192.0.2.1:2", 0}, {0, "192.0.2.2:1", 512}, {0, "[2001:db8::1]:1", 512}, {0, "[2001:db8::2]:1", 0},
		{time.Minute / 2, "192.0.2.1:1", 256}, {time.Hour, "192.0.2.1:1", 512},
	} {
		joins := 0
		for joins < 1000 && d.mayJoin(clock.Instant(c.at), conn.Path{Remote: netip.MustParseAddrPort(c.from)}) {
			joins++
		}
		if joins != c.want {
			t.Errorf("at %v, %s has %d joins, want %d", c.at, c.from, joins, c.want)
		}
	}
}
