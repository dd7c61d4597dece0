package record

import (
	"errors"
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/schema"
	"github.com/tickahead/tickahead/internal/state"
	"github.com/tickahead/tickahead/internal/step"
)

func TestAHeaderAtItsLimitsAndPast(t *testing.T) {
	for name, set := range map[string]func(h *Header, past int){
		"players":   func(h *Header, past int) { h.MaxPlayers = 16384 + past },
		"look back": func(h *Header, past int) { h.LookBack = ident.Tick(4096 + past) },
		"lanes":     func(h *Header, past int) { h.Tables = []Table{{Row: Row{Width: 1<<24 + past}, Fixed: true}} },
	} {
		for past := range 2 {
			h := Header{TickLength: time.Second, Secret: make([]byte, len(step.Match{}.Secret)), MaxPlayers: 1}
			set(&h, past)
			if err := h.check(); (err != nil) != (past == 1) {
				t.Errorf("%d past the limit of %s gives %v", past, name, err)
			}
		}
	}
}

func TestAReplayHoldsOnlyWhatAKeyframeCan(t *testing.T) {
	h, frames := Header{Tables: []Table{{Fixed: true}}}, state.NewRing(&schema.Schema{Tables: make([]schema.Table, 1)})
	values := make([]int32, 1<<18)
	for range 1 << 10 {
		frames.Push().Tables[0].Values = values
	}
	if err := h.CheckHeld(frames); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	frames.Push().Tables[0].Values = values[:1]
	if err := h.CheckHeld(frames); !errors.Is(err, ErrDamaged) {
		t.Errorf("past the limit: %v", err)
	}
}
