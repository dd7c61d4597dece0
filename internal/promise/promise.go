// Package promise holds the listings in api/ against what the code offers. Only tests import it.
package promise

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var add = flag.Bool("add", false, "add what is new to the listing in api/")

// addCommand works from the root of the checkout.
const addCommand = "go test ./api ./admin ./cmd/tickahead -run TestListing -add"

// Check fails t for each line of the file that offered lacks, and for each of offered
// that the file lacks. With -add it writes the second kind down. It never removes a line.
func Check(t testing.TB, file string, offered []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var heading, listed []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			heading = append(heading, line)
		} else if line != "" {
			listed = append(listed, line)
		}
	}
	broken, unlisted := without(listed, offered), without(offered, listed)
	switch {
	case len(broken) > 0:
		t.Errorf("%s promises these, which have been removed or changed. Put them back, and add the new form beside them; see docs/compatibility.md.%s",
			file, indented(broken))
		if len(unlisted) > 0 {
			t.Logf("These are not listed, and may be what they have become:%s", indented(unlisted))
		}
	case len(unlisted) == 0:
	case *add:
		lines := slices.Concat(heading, slices.Sorted(slices.Values(slices.Concat(listed, unlisted))))
		if err := os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Error(err)
		}
	default:
		t.Errorf("%s lacks these. Hide what users do not need. To promise the rest for good, run: %s%s", file, addCommand, indented(unlisted))
	}
}

// without returns the lines that are not among others, in order and once each.
func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(lines))), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func indented(lines []string) string { return "\n\t" + strings.Join(lines, "\n\t") }
