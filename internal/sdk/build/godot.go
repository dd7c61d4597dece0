package build

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/sdk/source"
)

// entryForGodot lets the extension give the memory of each reply, so that the frame is copied once.
const entryForGodot = source.Heading + `// #include <stdint.h>
// static inline void *tickahead_resize(void *resize, void *reply, int64_t size) { return ((void *(*)(void *, int64_t))resize)(reply, size); }
import "C"
import "unsafe"

var tickaheadExchange = ` + source.Library + `.Polled()

//export ` + generate.GodotEntry + `
func ` + generate.GodotEntry + `(handle uint64, call int32, arguments *byte, size int64, resize, reply unsafe.Pointer) {
	tickaheadExchange(handle, int(call), unsafe.Slice(arguments, size), func(size int) []byte {
		room := C.tickahead_resize(resize, reply, C.int64_t(size))
		if room == nil {
			return nil
		}
		return unsafe.Slice((*byte)(room), size)
	})
}

func main() {}
`

// Godot returns the add-on.
func (p *Plan) Godot(ctx context.Context, target Target) (generate.Files, error) {
	known := slices.IndexFunc(generate.GodotSystems, func(s generate.GodotSystem) bool { return s.OS == target.OS && s.Arch == target.Arch })
	if known < 0 {
		return nil, fmt.Errorf("the add-on is for linux, windows or darwin on amd64 or arm64, and not for %s/%s", target.OS, target.Arch)
	}
	compiler, err := p.compilerFor(ctx, target)
	if err != nil {
		return nil, err
	}
	addOn := generate.Godot(p.Description, generate.GodotSystems[known])
	addOn.Files[addOn.Extension], err = compileExtension(ctx, compiler, target, addOn)
	if err != nil {
		return nil, err
	}
	addOn.Files[addOn.Client], err = p.sharedLibrary(ctx, compiler, target, filepath.Base(addOn.Client), map[string]string{"tickahead_main.go": entryForGodot})
	return addOn.Files, err
}

func compileExtension(ctx context.Context, compiler command, target Target, addOn generate.GodotAddOn) ([]byte, error) {
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	input := filepath.Join(scratch, "extension.c")
	output := filepath.Join(scratch, filepath.Base(addOn.Extension))
	if err := os.WriteFile(input, addOn.Source, 0o600); err != nil {
		return nil, err
	}
	args := slices.Concat(compiler[1:], []string{"-std=c11", "-O2", "-shared", "-o", output, input})
	switch target.OS {
	case "linux":
		args = append(args, "-fPIC", "-ldl")
	case "darwin":
		args = append(args, "-arch", strings.ReplaceAll(target.Arch, "amd64", "x86_64"))
	}
	if log, err := exec.CommandContext(ctx, compiler[0], args...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s could not compile the extension: %w\n%s", compiler[0], err, log)
	}
	return os.ReadFile(output)
}
