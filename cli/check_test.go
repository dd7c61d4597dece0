package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/stepcheck"
)

func TestCheck(t *testing.T) {
	type world struct {
		Fuel int16 `net:"min=-100"`
	}
	type input struct{}
	burner := cli.Program[world, input]{Game: tickahead.Game[world, input]{Step: func(w *world, _ *tickahead.Tick[world, input]) { w.Fuel-- }}}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--duration 1s", 0, "No findings in 120 ticks.\n"},
		{"--duration 1s --json", 0, `"findings": []`},
		{"--duration 2s", 1, "World.Fuel: clamped at tick 101, 40 times in all\n"},
		{"--duration 2s --json", 1, `"path": "World.Fuel"`},
		{"--players 0", 2, ""},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			var stdout, stderr strings.Builder
			status := burner.Run(t.Context(), strings.Fields("check "+c.args), &stdout, &stderr)
			if status != c.status || !strings.Contains(stdout.String(), c.want) || (status == 0) != (stderr.Len() == 0) {
				t.Errorf("status %d, want %d and %q:\n%s%s", status, c.status, c.want, &stdout, &stderr)
			}
			var report stepcheck.Report
			if strings.Contains(c.args, "--json") && (json.Unmarshal([]byte(stdout.String()), &report) != nil || len(report.Findings) != c.status) {
				t.Errorf("not the report as JSON:\n%s", &stdout)
			}
		})
	}
}
