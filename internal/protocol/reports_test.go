package protocol

import (
	"math"
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/wire"
)

func readBack[T any](t *testing.T, write func(*wire.Writer), read func(*wire.Reader) T) T {
	t.Helper()
	w := wire.NewWriter(nil)
	write(&w)
	r := wire.NewReader(w.Bytes())
	value := read(&r)
	if r.Failed() || len(r.Rest()) > 0 {
		t.Errorf("%+v was not read to its end", value)
	}
	return value
}

func TestReportsAndReceiptsRoundTrip(t *testing.T) {
	for _, c := range []ClientReport{{}, {
		Dsync: -time.Hour, DsyncAvg: -timeUnit, Margin: time.Second, Delay: time.Hour,
		Local: Correction{0.5, 2}, Remote: Correction{1, 8}, LossDown: 1, Extrapolated: 0.25,
	}} {
		if back := readBack(t, c.Write, ReadClientReport); back != c {
			t.Errorf("%+v came back as %+v", c, back)
		}
	}
	for _, s := range []ServerReport{{}, {LateInputs: math.MaxInt32, BaseResets: 3, LossUp: 0.5}} {
		if back := readBack(t, s.Write, ReadServerReport); back != s {
			t.Errorf("%+v came back as %+v", s, back)
		}
	}
	for _, c := range []Receipt{{}, {Behind: -9, Early: -time.Second, HasEarly: true, Commands: 255, Unsettled: 1 << 16, HasUnsettled: true, Complete: true}} {
		if back := readBack(t, c.Write, ReadReceipt); back != c {
			t.Errorf("%+v came back as %+v", c, back)
		}
	}
}

func TestAReportOfExtremesArrivesFinite(t *testing.T) {
	c := ClientReport{Dsync: math.MinInt64, Local: Correction{math.NaN(), math.Inf(1)}}
	if back := readBack(t, c.Write, ReadClientReport); back.Dsync != -maxTimeMag || back.Local != (Correction{math.MaxFloat32, math.MaxFloat32}) {
		t.Errorf("got %+v", back)
	}
}
