// A check runs on one goroutine, so the race detector would only slow it down.
//go:build !race

package arena

import (
	"testing"

	"github.com/tickahead/tickahead/stepcheck"
)

func TestTheStepIsSound(t *testing.T) {
	rules, err := New(4, 12)
	if err != nil {
		t.Fatal(err)
	}
	stepcheck.Test(t, rules)
}
