package release

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestZipHoldsItsFilesInAFolder(t *testing.T) {
	packed, err := packZip("game_v1", []file{{"game.exe", []byte("MZ"), 0o755}, {"LICENSE", []byte("MIT"), 0o644}})
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"game_v1/game.exe": "MZ", "game_v1/LICENSE": "MIT"} {
		if got, err := fs.ReadFile(archive, name); string(got) != want {
			t.Errorf("%s holds %q: %v", name, got, err)
		}
	}
}

func TestRefusesAProgramThatWouldLackItsClient(t *testing.T) {
	t.Setenv("GOWORK", "off")
	plan := Plan{Source: t.TempDir(), Program: "example.com/game"}
	err := os.CopyFS(plan.Source, fstest.MapFS{"go.mod": {Data: []byte("module example.com/game\ngo 1.26\n")}, "main.go": {Data: []byte("package main\nfunc main() {}\n")}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := plan.Build(t.Context(), "linux/amd64"); err == nil || !strings.Contains(err.Error(), "release.go") {
		t.Errorf("the error is %v", err)
	}
}
