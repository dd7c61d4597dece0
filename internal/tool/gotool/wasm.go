package gotool

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

// maxComplaints is how many lines of a failed build are kept.
const maxComplaints = 30

// inliningFlags turn inlining off, which makes the download about 5% smaller. It stays on for the
// game's own packages, and for the codec, the view and the tables, whose loops are a frame's innermost.
func inliningFlags() (flags []string) {
	const library = "github.com/tickahead/tickahead/"
	for _, pattern := range []string{"std", "github.com/flynn/noise", "golang.org/x/image/...", library + "client", library + "overlay", library + "internal/..."} {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	for _, pattern := range []string{"base/ident", "base/prefetch", "base/queue", "codec/...", "sim/view", "world/state", "world/step", "world/table"} {
		flags = append(flags, "-gcflags="+library+"internal/"+pattern+"=") // the last pattern that matches wins
	}
	return flags
}

// BuildWasm compiles a program for browsers, in the module at dir. what is the last arguments of "go build".
// It calls progress with a few words for each package that it downloads or compiles.
func BuildWasm(ctx context.Context, dir string, what []string, progress func(string)) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "tickahead-wasm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "client.wasm")

	args := append([]string{"build", "-v", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, inliningFlags()...)
	command := Command(ctx, dir, append(args, what...)...)
	command.Env = append(command.Env, "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOTMPDIR="+scratch)
	log, err := command.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, cmp.Or(Check(), err)
	}
	var complaints []string
	lines := bufio.NewReader(log)
	compiled := 0
	for err == nil {
		var line string
		line, err = lines.ReadString('\n')
		line = strings.TrimRight(line, "\r\n")
		switch download, isDownload := strings.CutPrefix(line, "go: downloading "); {
		case isDownload:
			progress("downloading " + download)
		case module.CheckImportPath(line) == nil:
			compiled++
			progress(fmt.Sprintf("compiling package %d", compiled))
		case line != "" && len(complaints) < maxComplaints:
			complaints = append(complaints, line)
		}
	}
	if err := command.Wait(); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("go build, in %s: %w\n%s", dir, err, strings.Join(complaints, "\n")))
	}
	return os.ReadFile(output)
}

// WasmSupport returns wasm_exec.js. It asks in dir, since the module may choose another toolchain than the one on the PATH.
func WasmSupport(ctx context.Context, dir string) ([]byte, error) {
	root, err := Output(ctx, dir, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
}
