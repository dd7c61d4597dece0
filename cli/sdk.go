package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/build"
	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/tool/gotool"
)

var browserTarget = build.Target{OS: "js", Arch: "wasm"}

type sdkFlags struct {
	Dir    string `arg:"" help:"The folder to write. Only what an earlier run wrote there is replaced."`
	Lang   string `required:"" enum:"ts,c,godot" placeholder:"ts|c|godot" help:"ts is an npm package. c is one header and one shared library. godot is an add-on."`
	Target string `placeholder:"OS/ARCH" help:"The system that the library is for, such as windows/amd64. The default is this one."`
	CC     string `name:"cc" placeholder:"COMMAND" help:"The C compiler. The default is Go's, or MinGW's for Windows from another system."`
}

// Validate is called by kong.
func (f *sdkFlags) Validate() error {
	switch {
	case f.Lang == "ts" && (f.Target != "" || f.CC != ""):
		return errors.New("--target and --cc are for a library, and --lang ts has none")
	case f.Target != "" && !targetForm.MatchString(f.Target):
		return fmt.Errorf("--target is %q; write it as in windows/amd64", f.Target)
	}
	return nil
}

func (f *sdkFlags) target() build.Target {
	target := build.Target{OS: runtime.GOOS, Arch: runtime.GOARCH, Compiler: f.CC}
	if f.Target != "" {
		target.OS, target.Arch, _ = strings.Cut(f.Target, "/")
	}
	return target
}

// bridged returns the game as other languages see it.
func (p Program[W, I]) bridged() (*bridge.Game, error) { return bridge.New(p.Game) }

func (p Program[W, I]) sdk(ctx context.Context, flags *sdkFlags, out *console) error {
	if files := p.Browser.bundledPackage(); flags.Lang == "ts" && files != nil {
		return writeGenerated(flags.Dir, files, out)
	}
	game, err := p.bridged()
	if err != nil {
		return err
	}
	program, err := findProgram(ctx)
	if err != nil {
		return fmt.Errorf("the client must be compiled, but %w", err)
	}
	out.logf("Building the client. The first time can take a minute.")
	plan, err := build.Prepare(ctx, program, game)
	if err != nil {
		return err
	}
	var files generate.Files
	target := flags.target()
	switch flags.Lang {
	case "ts":
		target = browserTarget
		files, err = plan.TypeScript(ctx, func(generate.Files) {}, func(string) {})
	case "c":
		files, err = plan.C(ctx, target)
	case "godot":
		files, err = plan.Godot(ctx, target)
	}
	if err != nil {
		return err
	}
	if err := plan.AddNotices(ctx, target, files); err != nil {
		return err
	}
	return writeGenerated(flags.Dir, files, out)
}

func findProgram(ctx context.Context) (gotool.Program, error) {
	if err := gotool.Check(); err != nil {
		return gotool.Program{}, err
	}
	program, err := gotool.FindProgram(ctx)
	if err != nil {
		err = fmt.Errorf("%w; run this inside a checkout, or install it again", err)
	}
	return program, err
}

func writeGenerated(dir string, files generate.Files, out *console) error {
	if err := build.Write(dir, files); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out.results, dir)
	return err
}
