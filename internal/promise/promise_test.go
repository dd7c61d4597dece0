package promise

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type errorLog struct {
	testing.TB
	text string
}

func (l *errorLog) Errorf(format string, args ...any) { l.text += fmt.Sprintf(format, args...) }

func TestCheck(t *testing.T) {
	const listing = "# heading\r\na\r\nc\r\n"
	for name, c := range map[string]struct {
		offered       string
		add           bool
		error, result string
	}{
		"same":            {"c a a", false, "", listing},
		"removed":         {"a", false, "removed or changed", listing},
		"new":             {"a b c", false, "-add\n\tb", listing},
		"added":           {"a b c", true, "", "# heading\na\nb\nc\n"},
		"changed and add": {"a d", true, "removed or changed", listing},
	} {
		file, log := filepath.Join(t.TempDir(), "listing.txt"), &errorLog{TB: t}
		if err := os.WriteFile(file, []byte(listing), 0o666); err != nil {
			t.Fatal(err)
		}
		*add = c.add
		Check(log, file, strings.Fields(c.offered))
		result, _ := os.ReadFile(file)
		if !strings.Contains(log.text, c.error) || (log.text == "") != (c.error == "") || string(result) != c.result {
			t.Errorf("%s: the errors are %q, and the file is %q", name, log.text, result)
		}
	}
}

func TestKeys(t *testing.T) {
	type row struct {
		At     netip.Addr `json:"at,omitzero"`
		Hidden int        `json:"-"`
	}
	got := Keys("x", struct {
		row
		Rows   []*row `json:"rows"`
		Counts map[string]int
	}{})
	if want := []string{"x .at string", "x .rows[].at string", "x .Counts.* number"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
