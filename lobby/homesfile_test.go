package lobby

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tickahead/tickahead/internal/lobby/directory"
)

func TestTheSavedRoomsFileAtItsLimitAndPast(t *testing.T) {
	const stored = `{"format": 1, "servers": [{"id": "a", "game": "walk", "address": "127.0.0.1:7000", "key": "KEY", "rooms": {"town": 1}}]}`
	homes, err := parseHomes([]byte(strings.Replace(stored, "KEY", strings.Repeat("ab", 32), 1)))
	if err != nil {
		t.Fatal(err)
	}
	file := homesFile{dir: t.TempDir(), limit: maxHomesBytes}
	defer file.close()
	if err := file.write(homes); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(filepath.Join(file.dir, homesFileName))
	if err != nil {
		t.Fatal(err)
	}
	file.limit = int(info.Size())
	if err := file.write(homes); err != nil {
		t.Errorf("writing at the limit gives %v", err)
	}
	if err := file.write(append([]*directory.Server{homes[0]}, homes...)); err == nil || !strings.Contains(err.Error(), "would be over") {
		t.Errorf("writing past the limit gives %v", err)
	}
	if read, err := readHomes(file.dir, file.limit); err != nil || len(read) != len(homes) {
		t.Errorf("reading at the limit gives %d homes of %d, and %v", len(read), len(homes), err)
	}
	if _, err := readHomes(file.dir, file.limit-1); err == nil || !strings.Contains(err.Error(), "is over") {
		t.Errorf("reading past the limit gives %v", err)
	}
}
