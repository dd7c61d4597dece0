package tickahead_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/tickahead/tickahead"
)

func TestClientPredictsItsOwnIDs(t *testing.T) {
	var predicted, actual [2]tickahead.ID
	newMatch(t, onClient).step(func(w *world, _ *tick) {
		for i := range predicted {
			predicted[i], _ = w.Ships.Add(ship{Owner: 2})
		}
	})
	newMatch(t, onServer).step(func(w *world, t *tick) {
		for i := range actual {
			w.Ships.Add(ship{Owner: 1})
			w.Ships.Add(ship{Owner: 3})
			w.Wrecks.Add(ship{Owner: 2})
			t.OnServer(func() {
				t.OnServer(func() {})
				w.Ships.Add(ship{Owner: 2})
			})
			actual[i], _ = w.Ships.Add(ship{Owner: 2})
		}
	})
	if predicted != actual || actual[0] == actual[1] {
		t.Errorf("the client made %v and the server %v", predicted, actual)
	}
}

func TestStaleIDFindsNothing(t *testing.T) {
	m := newMatch(t, onServer)
	var stale []tickahead.ID
	for range 3 {
		m.step(func(w *world, _ *tick) {
			for range 2 {
				id, _ := w.Ships.Add(ship{})
				w.Wrecks.Add(ship{})
				for _, old := range stale {
					if w.Ships.Get(old) != nil || w.Ships.Remove(old) || w.Wrecks.Get(old) != nil {
						t.Errorf("%v found something after its removal", old)
					}
				}
				w.Ships.Remove(id)
				stale = append(stale, id)
			}
		})
	}
}

func TestIDAsText(t *testing.T) {
	var ids [3]tickahead.ID
	newMatch(t, onServer).step(func(w *world, t *tick) {
		w.Ships.Add(ship{Owner: 7})
		ids[1], _ = w.Ships.Add(ship{Owner: 7})
		t.OnServer(func() { ids[2], _ = w.Ships.Add(ship{Owner: 7}) })
	})
	if text, err := json.Marshal(ids); !regexp.MustCompile(`^\["none","\d+:1\.7\.1","\d+:1\.7\.0s"\]$`).Match(text) {
		t.Errorf("got %s, %v", text, err)
	}
}

func FuzzIDText(f *testing.F) {
	for _, text := range []string{"none", "3:12.1.0", "255:9223372036854775807.4294967295.8388607s", "", "256:1.1.1", "3:1.1.8388608", "3:012.1.0", "0:0.0.0", "3:1.1.1x"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var id tickahead.ID
		if err := id.UnmarshalText([]byte(text)); err == nil && id.String() != text || err != nil && !id.IsZero() {
			t.Errorf("%q reads as %v, with the error %v", text, id, err)
		}
	})
}

func TestIDsComeBackFromJSON(t *testing.T) {
	var ids, back [3]tickahead.ID
	newMatch(t, onServer).step(func(w *world, t *tick) {
		ids[1], _ = w.Ships.Add(ship{Owner: 7})
		t.OnServer(func() { ids[2], _ = w.Wrecks.Add(ship{}) })
	})
	text, _ := json.Marshal(ids)
	if err := json.Unmarshal(text, &back); err != nil || back != ids {
		t.Errorf("%s comes back as %v: %v", text, back, err)
	}
}
