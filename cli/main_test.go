package cli_test

import (
	"os"
	"testing"

	"github.com/tickahead/tickahead/internal/testkit"
)

func TestMain(m *testing.M) {
	runIfProgram()
	os.Exit(testkit.RunWithoutLeaks(m))
}
