package cli_test

import (
	"os"
	"testing"

	"github.com/tickahead/tickahead/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.RunWithoutLeaks(m)) }
