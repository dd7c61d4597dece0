// A check runs on one goroutine, so the race detector would only slow it down.
//go:build !race

package rules

import (
	"testing"

	"github.com/tickahead/tickahead/stepcheck"
)

func TestTheStepIsSound(t *testing.T) { stepcheck.Test(t, Game) }
