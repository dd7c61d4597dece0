// Package build makes a game's client for another language, from the source of the running program.
//
// [Prepare] finds the rules, and compiles them into a small program that prints their description.
// The types are generated from that, and the binary is compiled from the same files, and [Write] puts both in a folder.
// Nothing is written in the module: an overlay shows those files to the compiler.
package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/source"
	"github.com/tickahead/tickahead/internal/tool/gotool"
	"github.com/tickahead/tickahead/sdk"
)

// Runtime is the package that every client is linked with. Naming it here also puts its
// dependencies into each game's go.sum.
var Runtime = reflect.TypeFor[sdk.Library]().PkgPath()

// scratchPrefix starts the name of each temporary folder.
const scratchPrefix = "tickahead-sdk-"

const mainFile = source.Heading + "func main() { " + source.Library + ".Main() }\n"

// Plan is a game whose rules have been found.
type Plan struct {
	Description *bridge.Description

	program gotool.Program
	dir     string
	files   map[string][]byte
}

// Prepare finds the game in the program's source. It must be one that can join a server of running.
func Prepare(ctx context.Context, program gotool.Program, running *bridge.Game) (*Plan, error) {
	p := &Plan{program: program}
	list := func(ctx context.Context, args ...string) (string, error) { return p.goHere(ctx, "list", args...) }
	loaded, err := source.Load(ctx, list, program.Package, running.World.GoType().PkgPath())
	if err != nil {
		return nil, fmt.Errorf("the program's source could not be read: %w", err)
	}
	p.dir = loaded.Dir
	var tried strings.Builder
	for _, candidate := range loaded.Candidates() {
		err := p.try(ctx, candidate, running)
		if err == nil || ctx.Err() != nil {
			return p, ctx.Err()
		}
		if candidate.Given && errors.Is(err, source.ErrDiffers) {
			return nil, err
		}
		fmt.Fprintf(&tried, "\n- %s: %v", candidate.Where, err)
	}
	return nil, fmt.Errorf("the game's rules were not found in the source at %s; declare them as a variable of the package "+
		"that has the world, as in `var Rules = tickahead.Game[World, Input]{...}`%s", p.dir, &tried)
}

func (p *Plan) try(ctx context.Context, candidate source.Candidate, running *bridge.Game) error {
	if candidate.Err != nil {
		return candidate.Err
	}
	p.files = candidate.Files
	p.Description = new(bridge.Description)
	err := p.withFiles(map[string]string{"tickahead_main.go": mainFile}, func(scratch string, args []string) error {
		output := filepath.Join(scratch, "description.json")
		if _, err := p.goHere(ctx, "run", append(args, output)...); err != nil {
			return err
		}
		text, err := os.ReadFile(output)
		if err != nil {
			return err
		}
		return json.Unmarshal(text, p.Description)
	})
	if err == nil && p.Description.Identity != running.Identity {
		return errors.New("it has another name, version or fields than this program's game; if you have edited it, build the program again")
	}
	if err == nil && !candidate.Given && p.Description.Step != running.Step {
		return fmt.Errorf("its step is at %s, and that of this program's game is at %s", p.Description.Step, running.Step)
	}
	p.Description.Constants = candidate.Constants
	return err
}

// goHere runs a go command for this machine, with the program's build tags.
func (p *Plan) goHere(ctx context.Context, verb string, args ...string) (string, error) {
	return p.goWith(ctx, []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}, verb, args...)
}

func (p *Plan) goWith(ctx context.Context, env []string, verb string, args ...string) (string, error) {
	var log strings.Builder
	command := gotool.Command(ctx, p.program.Module, slices.Concat([]string{verb, p.tags(), "-buildvcs=false"}, args)...)
	command.Env = append(command.Env, env...)
	command.Stderr = &log
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", verb, err, strings.TrimSpace(log.String()))
	}
	return string(out), nil
}

// tags leaves out the one that embeds a client, which this is to make.
func (p *Plan) tags() string {
	return "-tags=" + strings.Join(slices.DeleteFunc(slices.Clone(p.program.Tags), func(tag string) bool { return tag == "release" }), ",")
}

// withFiles calls use with a folder of its own, and the last arguments of a go command that builds the game's files and these.
func (p *Plan) withFiles(entry map[string]string, use func(scratch string, args []string) error) error {
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	files := maps.Clone(p.files)
	for name, text := range entry {
		files[name] = []byte(text)
	}
	replaced := map[string]string{}
	for name, text := range files {
		written := filepath.Join(scratch, name)
		if err := os.WriteFile(written, text, 0o600); err != nil {
			return err
		}
		replaced[filepath.Join(p.dir, name)] = written
	}
	// Go allows no overlay in its module cache. From outside, a program can import only what is not internal.
	if gotool.InModuleCache(p.program.Module) {
		return use(scratch, slices.Sorted(maps.Values(replaced)))
	}
	overlay := filepath.Join(scratch, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": replaced})
	if err := errors.Join(err, os.WriteFile(overlay, text, 0o600)); err != nil {
		return err
	}
	return use(scratch, append([]string{"-overlay=" + overlay}, slices.Sorted(maps.Keys(replaced))...))
}
