package netsim_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/netsim"
	"github.com/tickahead/tickahead/server"
)

func stillGame[W any](init func(*W), changes []tickahead.Change) tickahead.Game[W, struct{}] {
	return tickahead.Game[W, struct{}]{
		Init: func(w *W, _ *tickahead.Tick[W, struct{}]) { init(w) }, Step: func(*W, *tickahead.Tick[W, struct{}]) {}, Changes: changes,
	}
}

// upgrade saves a world, and opens it with a later build. It does so twice, since a change must not apply again.
func upgrade[New, Old any](t *testing.T, init func(*Old), changes ...tickahead.Change) (*New, error) {
	t.Helper()
	var file bytes.Buffer
	old, err := netsim.New(stillGame(init, nil), netsim.Match{})
	if err != nil || old.Save(&file) != nil {
		t.Fatal(err)
	}
	game := stillGame(func(*New) { t.Error("Init ran") }, changes)
	game.Version = "later"
	var w *New
	for range 2 {
		later, err := netsim.New(game, netsim.Match{Server: server.Config{Restore: &file}})
		if err != nil {
			return nil, err
		}
		if err := later.Save(&file); err != nil {
			t.Fatal(err)
		}
		w, _ = later.World()
	}
	return w, nil
}

// becomes returns the later build's world as text, or the error.
func becomes[New, Old any](t *testing.T, old Old, changes ...tickahead.Change) string {
	t.Helper()
	w, err := upgrade[New](t, func(w *Old) { *w = old }, changes...)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(*w)
}

type plainly[T any] struct{ V T }

func TestASavedValueConvertsWhereNothingIsLost(t *testing.T) {
	type (
		quarters struct {
			V float32 `net:"step=1/4"`
		}
		tenths struct {
			V float32 `net:"step=0.1"`
		}
		hundredths struct {
			V float64 `net:"step=0.01"`
		}
		fives struct {
			V int32 `net:"step=5"`
		}
		digit struct {
			V int32 `net:"min=1,max=9"`
		}
		unit struct {
			V float64 `net:"min=0.5,max=1"`
		}
		short struct {
			V string `net:"len=3"`
		}
		long struct {
			V string `net:"len=300"`
		}
		pair struct {
			V []int8 `net:"len=2"`
		}
		list struct {
			V []int64 `net:"len=99"`
		}
		renamed struct{ In struct{ W float64 } }
	)
	drop := tickahead.Dropped("World.V")
	round := tickahead.Converted("World.V", "World.V", func(v float64) float64 { return v })
	halve := tickahead.Converted("World.V", "World.V", func(v int64) int64 { return v / 2 })
	for i, c := range [][2]string{
		{becomes[plainly[int64]](t, plainly[int8]{-128}), "{-128}"},
		{becomes[plainly[uint8]](t, plainly[int64]{255}), "{255}"},
		{becomes[plainly[uint8]](t, plainly[int64]{256}), "World.V holds 256,"},
		{becomes[plainly[uint64]](t, plainly[int8]{-1}), "World.V holds -1,"},
		{becomes[plainly[uint64]](t, plainly[uint32]{math.MaxUint32}), "{4294967295}"},
		{becomes[plainly[uint64]](t, plainly[uint64]{math.MaxUint64}), "{18446744073709551615}"},
		{becomes[plainly[int64]](t, plainly[uint64]{1 << 63}), "holds 9223372036854775808,"},
		{becomes[plainly[float32]](t, plainly[int32]{1 << 24}), "{1.6777216e+07}"},
		{becomes[plainly[float32]](t, plainly[int32]{1<<24 + 1}), "holds 16777217,"},
		{becomes[plainly[float64]](t, plainly[int64]{math.MaxInt64}), "holds 9223372036854775807,"},
		{becomes[plainly[float64]](t, plainly[float32]{float32(math.Inf(-1))}), "{-Inf}"},
		{becomes[plainly[float32]](t, plainly[float64]{math.NaN()}), "{NaN}"},
		{becomes[plainly[float32]](t, plainly[float64]{0.1}), "holds 0.1,"},
		{becomes[plainly[int8]](t, plainly[bool]{true}), "{1}"},
		{becomes[plainly[bool]](t, plainly[int8]{2}), "holds 2,"},
		{becomes[plainly[int8]](t, quarters{-3}), "{-3}"},
		{becomes[hundredths](t, tenths{-0.3}), "{-0.3}"},
		{becomes[quarters](t, hundredths{0.75}), "{0.75}"},
		{becomes[quarters](t, hundredths{0.7}), "holds 0.7,"},
		{becomes[quarters](t, hundredths{0.7}, round), "{0.75}"},
		{becomes[fives](t, plainly[int8]{-15}), "{-15}"},
		{becomes[fives](t, plainly[int8]{-14}), "holds -14,"},
		{becomes[digit](t, plainly[int32]{9}, halve), "{9}"},
		{becomes[digit](t, plainly[int32]{10}), "holds 10,"},
		{becomes[digit](t, plainly[int32]{10}, halve), "{5}"},
		{becomes[digit](t, plainly[int32]{20}, halve), "holds 20,"},
		{becomes[digit](t, plainly[int32]{10}, drop), "{1}"},
		{becomes[unit](t, plainly[float64]{2}), "holds 2,"},
		{becomes[unit](t, struct{}{}), "{0.5}"},
		{becomes[short](t, long{"abc"}), "{abc}"},
		{becomes[short](t, long{"abcd"}), "holds a text of 4 bytes,"},
		{becomes[short](t, plainly[int8]{42}, tickahead.Converted("World.V", "World.V", func(v int8) string { return fmt.Sprint(v) })), "{42}"},
		{becomes[pair](t, list{[]int64{1, 2}}), "{[1 2]}"},
		{becomes[pair](t, list{[]int64{1, 2, 0}}), "World.V has 3 elements,"},
		{becomes[pair](t, list{[]int64{1, 2, 3}}, drop), "{[1 2]}"},
		{becomes[plainly[[3]int8]](t, plainly[[2]int8]{[2]int8{1, 2}}), "{[1 2 0]}"},
		{becomes[plainly[[1]int8]](t, plainly[[2]int8]{[2]int8{1, 0}}), "{[1]}"},
		{becomes[plainly[[1]int8]](t, plainly[[2]int8]{[2]int8{1, 2}}), "World.V has 2 elements,"},
		{becomes[plainly[int8]](t, pair{}), "World.V has the type slice,"},
		{becomes[renamed](t, plainly[int8]{7}), `add tickahead.Dropped("World.V")`},
		{becomes[renamed](t, plainly[int8]{7}, drop), "{{0}}"},
		{becomes[renamed](t, plainly[int8]{7}, tickahead.Renamed("World.V", "World.U"), tickahead.Renamed("World.U", "World.In.W")), "{{7}}"},
		{becomes[renamed](t, plainly[int8]{7}, tickahead.Converted("World.V", "World.In.W", func(v float64) float64 { return v / 2 })), "{{3.5}}"},
		{becomes[plainly[int8]](t, struct{ V, W int8 }{}, tickahead.Renamed("World.W", "World.V")), "has World.V twice"},
		{becomes[renamed](t, struct{}{}, tickahead.Change{}), "Game.Changes[0] lacks"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("case %d gives %s, want %s", i, c[0], c[1])
		}
	}
}

func TestAConversionReachesEveryValueInsideItsPath(t *testing.T) {
	type (
		point  struct{ X, Y int16 }
		before struct {
			Array  [2]point
			Slice  []int16 `net:"len=3"`
			Nested [1][2]int16
		}
		after struct {
			A [2]point
			S []int16 `net:"len=3"`
			N [1][2]int16
		}
	)
	double := func(v int16) int16 { return 2 * v }
	got := becomes[after](t, before{[2]point{{1, 2}, {3, 4}}, []int16{5, 6}, [1][2]int16{{7, 8}}},
		tickahead.Converted("World.Array", "World.A", double), tickahead.Converted("World.Slice", "World.S", double), tickahead.Converted("World.Nested", "World.N", double))
	if want := "{[{2 4} {6 8}] [10 12] [[14 16]]}"; got != want {
		t.Errorf("the world is %s, want %s", got, want)
	}
}

func TestChangesFollowEachOtherThroughNewNames(t *testing.T) {
	type (
		rock   struct{ Mass int16 }
		before struct {
			Rocks tickahead.Table[rock] `net:"len=1"`
		}
		small struct {
			Asteroids tickahead.Table[struct{ Mass int8 }] `net:"len=1"`
		}
		bare struct {
			Asteroids tickahead.Table[struct{ Spin int8 }] `net:"len=1"`
		}
	)
	init := func(w *before) { w.Rocks.Add(rock{300}) }
	rename := tickahead.Renamed("World.Rocks", "World.Asteroids")
	clamp := func(path string) tickahead.Change {
		return tickahead.Converted(path, path, func(v int16) int16 { return min(v, 100) })
	}
	for i, changes := range [][]tickahead.Change{
		{clamp("World.Rocks.Mass"), rename}, {rename, clamp("World.Asteroids.Mass")}, {clamp("World.Asteroids.Mass"), rename},
	} {
		w, err := upgrade[small](t, init, changes...)
		if err != nil || w.Asteroids.Len() != 1 {
			t.Errorf("case %d gives %v", i, err)
			continue
		}
		for _, a := range w.Asteroids.All() {
			if a.Mass != 100 {
				t.Errorf("case %d gives the mass %d", i, a.Mass)
			}
		}
	}

	// An error's advice must work at the end of the list.
	for path, open := range map[string]func(...tickahead.Change) error{
		"World.Asteroids.Mass": func(changes ...tickahead.Change) error {
			_, err := upgrade[bare](t, init, changes...)
			return err
		},
		"World.Asteroids": func(changes ...tickahead.Change) error {
			_, err := upgrade[plainly[int8]](t, init, changes...)
			return err
		},
	} {
		if err := open(rename); !strings.Contains(fmt.Sprint(err), fmt.Sprintf("Dropped(%q)", path)) {
			t.Errorf("without %s the error is %v", path, err)
		}
		if err := open(rename, tickahead.Dropped(path)); err != nil {
			t.Error(err)
		}
	}

	// What mends a value in the old units must not be given one in the new.
	tenfold := tickahead.Converted("World.V", "World.W", func(v int16) int16 { return 10 * v })
	if got := becomes[struct{ W int8 }](t, plainly[int16]{50}, clamp("World.V"), tenfold); !strings.Contains(got, "World.W holds 50,") {
		t.Errorf("a value that does not fit gives %s", got)
	}
}

func TestAnArrayWhoseElementsGrowTooLargeForARowKeepsItsValues(t *testing.T) {
	type (
		small struct{ A, Old int32 }
		large struct {
			Stock  [400]int32
			New, A int32
		}
	)
	w, err := upgrade[plainly[[3]large]](t, func(w *plainly[[3]small]) { w.V[2] = small{1, 2} }, tickahead.Renamed("World.V.Old", "World.V.New"))
	if err != nil || w.V[2].A != 1 || w.V[2].New != 2 {
		t.Fatal(err)
	}
	back, err := upgrade[plainly[[3]small]](t, func(old *plainly[[3]large]) { *old = *w }, tickahead.Dropped("World.V.Stock"), tickahead.Dropped("World.V.New"))
	if err != nil || back.V[2] != (small{1, 0}) {
		t.Fatal(back, err)
	}
}

func TestIDsFollowTheirTablesToANewBuild(t *testing.T) {
	type (
		node struct {
			N     int8
			Links []tickahead.ID `net:"len=3"`
		}
		before struct {
			A, B, C tickahead.Table[node] `net:"len=4"`
			Chosen  [1]tickahead.ID
		}
		after struct {
			Chosen    [1]tickahead.ID
			New, Z, A tickahead.Table[node] `net:"len=1"`
		}
	)
	init := func(w *before) {
		b, _ := w.B.Add(node{N: 2})
		c, _ := w.C.Add(node{N: 3})
		w.Chosen[0], _ = w.A.Add(node{N: 1, Links: []tickahead.ID{b, c, {}}})
		w.A.Add(node{})
	}
	changes := []tickahead.Change{tickahead.Renamed("World.B", "World.Z"), tickahead.Dropped("World.C")}
	if _, err := upgrade[after](t, init, changes...); err == nil || !strings.Contains(err.Error(), "World.A has 2 entities") {
		t.Errorf("a table that has shrunk gives %v", err)
	}
	w, err := upgrade[after](t, init, append(changes, tickahead.Dropped("World.A"))...)
	if err != nil {
		t.Fatal(err)
	}
	a := w.A.Get(w.Chosen[0])
	if a == nil || a.N != 1 || w.Z.Get(a.Links[0]).N != 2 || a.Links[1] != (tickahead.ID{}) || a.Links[2] != (tickahead.ID{}) || w.New.Len() != 0 {
		t.Errorf("the chosen node is %+v", a)
	}
}
