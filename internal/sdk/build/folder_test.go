package build

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tickahead/tickahead/internal/sdk/generate"
)

func TestWriteReplacesOnlyWhatItWrote(t *testing.T) {
	files := generate.Files{"index.js": []byte("// " + generate.Mark), "client.wasm": []byte("\x00asm")}
	for name := range files {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := Write(dir, files)
		left, _ := os.ReadDir(dir)
		if text, _ := os.ReadFile(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), name) || string(text) != "mine" || len(left) != 1 {
			t.Errorf("over a user's %s it gives %v, and leaves %v", name, err, left)
		}
	}

	dir := filepath.Join(t.TempDir(), "new", "sdk")
	for _, wasm := range []string{"first", "second"} {
		files["client.wasm"] = []byte(wasm)
		err := Write(dir, files)
		if text, _ := os.ReadFile(filepath.Join(dir, "client.wasm")); err != nil || string(text) != wasm {
			t.Errorf("the %s run gives %v, and leaves %q", wasm, err, text)
		}
	}
}

func TestWriteRemovesTheScriptsOfLostTypes(t *testing.T) {
	dir := t.TempDir()
	marked := []byte("# " + generate.Mark)
	first := generate.Files{"types/Kept.gd": marked, "types/Lost.gd": marked, "types/Lost.gd.uid": nil, "types/Mine.gd": []byte("mine")}
	for _, files := range []generate.Files{first, {"types/Kept.gd": marked}} {
		if err := Write(dir, files); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := os.ReadDir(filepath.Join(dir, "types")); len(left) != 2 || left[0].Name() != "Kept.gd" || left[1].Name() != "Mine.gd" {
		t.Errorf("it leaves %v", left)
	}
}

func TestAClientInAnotherLanguageLeavesAnAddOnWhole(t *testing.T) {
	dir := t.TempDir()
	marked := []byte("# " + generate.Mark)
	if err := errors.Join(Write(dir, generate.Files{"types/World.gd": marked}), Write(dir, generate.Files{"client.h": marked})); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(dir, "types", "World.gd")); err != nil {
		t.Error(err)
	}
}

func TestAWriteThatFailsChangesNothing(t *testing.T) {
	dir := t.TempDir()
	first, second := []byte(generate.Mark+"1"), []byte(generate.Mark+"2")
	if err := Write(dir, generate.Files{"client.gd": first, "types/Lost.gd": first}); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("nowhere", filepath.Join(dir, "zoo")); err != nil {
		t.Skip(err)
	}
	err := Write(dir, generate.Files{"client.gd": second, "types/New.gd": second, "zoo/client.so": nil})
	left, _ := fs.Glob(os.DirFS(dir), "*/*")
	top, _ := os.ReadDir(dir)
	text, _ := os.ReadFile(filepath.Join(dir, "client.gd"))
	if err == nil || !bytes.Equal(text, first) || !slices.Equal(left, []string{"types/Lost.gd"}) || len(top) != 3 {
		t.Errorf("it gives %v, and leaves %q, %v and %v", err, text, top, left)
	}
}
