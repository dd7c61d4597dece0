package build

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/tickahead/tickahead/internal/tool/gotool"
)

// Target is the system that a C library is for.
type Target struct {
	// OS and Arch are as Go names them.
	OS, Arch string
	// Compiler, if set, is the C compiler's command.
	Compiler string
}

// sharedLibrary compiles the game's files with those of the entry.
func (p *Plan) sharedLibrary(ctx context.Context, compiler command, target Target, name string, entry map[string]string) (library []byte, err error) {
	linking := "-ldflags=-s -w"
	switch target.OS {
	case "windows":
		linking += " -extldflags=-static" // or it would need MinGW's own DLL beside it
	case "linux", "android":
		linking += " -extldflags=-Wl,-soname," + name // or a program would look for it by the path that it was linked with
	}
	err = p.withFiles(entry, func(scratch string, args []string) error {
		output := filepath.Join(scratch, name)
		env := []string{"GOOS=" + target.OS, "GOARCH=" + target.Arch, "CGO_ENABLED=1", "CC=" + compiler.String()}
		_, err := p.goWith(ctx, env, "build", append([]string{"-buildmode=c-shared", "-trimpath", linking, "-o", output}, args...)...)
		if err != nil {
			return err
		}
		library, err = os.ReadFile(output)
		return err
	})
	return library, err
}

func (p *Plan) compilerFor(ctx context.Context, target Target) (_ command, err error) {
	compiler := target.Compiler
	switch {
	case compiler != "":
	case target.OS == runtime.GOOS && (target.Arch == runtime.GOARCH || target.OS == "darwin"):
		compiler, err = gotool.Output(ctx, p.program.Module, "env", "CC")
	case target.OS == "windows" && target.Arch == "amd64":
		compiler = "x86_64-w64-mingw32-gcc"
	default:
		err = fmt.Errorf("a library for %s/%s needs a C compiler for that system; name one with --cc", target.OS, target.Arch)
	}
	if err != nil {
		return nil, err
	}
	return findCompiler(compiler)
}

// command is a program and its first arguments.
type command []string

// commandWord is one word of a command, as Go reads $CC: in quotes of either kind, or up to a space.
var commandWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

// findCompiler takes a program's name or path, which may have spaces, or else a command such as "zig cc".
func findCompiler(text string) (words command, _ error) {
	for _, groups := range commandWord.FindAllStringSubmatch(text, -1) {
		words = append(words, strings.Join(groups[1:], ""))
	}
	if _, err := exec.LookPath(text); err == nil || words == nil {
		words = command{text}
	}
	path, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("a library needs a C compiler, and %q is not on the PATH; install it, or name another with --cc", words[0])
	}
	if filepath.Base(words[0]) != words[0] {
		words[0], err = filepath.Abs(path) // Go runs it from other folders
	}
	return words, err
}

// String returns the command as a value of $CC.
func (c command) String() string {
	var words []string
	for _, word := range c {
		quote := `"`
		if strings.Contains(word, quote) {
			quote = "'"
		}
		words = append(words, quote+word+quote)
	}
	return strings.Join(words, " ")
}
