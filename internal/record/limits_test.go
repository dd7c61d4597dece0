package record

import (
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/ident"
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
