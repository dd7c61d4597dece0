package build

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestACompilerIsFoundHoweverItIsWritten(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the test's program is made as on Unix")
	}
	dir := filepath.Join(t.TempDir(), "O'Neil's tools")
	cc := filepath.Join(dir, "cc")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(cc, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	quoted := `"` + cc + `"`
	for text, want := range map[string]string{
		cc:                  quoted,
		"./cc":              quoted,
		quoted + " -O2":     quoted + ` "-O2"`,
		` cc  '-DA="a b"' `: `"cc" '-DA="a b"'`,
	} {
		if got, err := findCompiler(text); err != nil || got.String() != want {
			t.Errorf("%s gives %s, want %s: %v", text, got, want, err)
		}
	}
	for _, text := range []string{"clang -O2", " "} {
		if _, err := findCompiler(text); err == nil || !strings.Contains(err.Error(), "--cc") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
