package main

import (
	"testing"

	"github.com/tickahead/tickahead/stepcheck"
)

func TestTheStepIsSound(t *testing.T) { stepcheck.Test(t, Rules) }
