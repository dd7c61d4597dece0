//go:build !js

package bridge_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/test/allocs"
	"github.com/tickahead/tickahead/internal/test/outside"
	"github.com/tickahead/tickahead/internal/tool/gotool"
)

// These are the first of every game's calls.
const dialCall, updateCall, idleCall = 0, 1, 2

var zeroes = unsafe.Pointer(new([1024]uint64))

// joinFromC returns a function that makes a call of a new client, and fails unless that has the status.
func joinFromC(t *testing.T, game *bridge.Game) func(call int, arguments unsafe.Pointer, want bridge.Status) {
	library := bridge.NewLibrary(func() (*bridge.Game, error) { return game, nil })
	reply := new(bridge.Reply)
	library.FromC(uint64(game.Layout), bridge.OpenCall, nil, reply)
	handle := reply.Result
	call := func(call int, arguments unsafe.Pointer, want bridge.Status) {
		if status := library.FromC(handle, call, arguments, reply); status != want {
			t.Fatalf("call %d gives %d: %s", call, status, reply.Text)
		}
	}
	t.Cleanup(func() { call(bridge.CloseCall, nil, bridge.OK) })
	call(dialCall, zeroes, bridge.OK)
	call(bridge.WaitCall, nil, bridge.OK)
	return call
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	game, _ := newCrowd()
	call := joinFromC(t, game)
	update := func() { call(updateCall, zeroes, bridge.OK) }
	update()
	update()
	if count := allocs.Steady(update); count != 0 {
		t.Errorf("it allocates %d times", count)
	}
}

func TestNothingOfARefusedInputIsHeld(t *testing.T) {
	type aim struct {
		Yaw    int32 `net:"hold"`
		Target tickahead.ID
	}
	game, err := bridge.New(tickahead.Game[crowd, aim]{Step: func(*crowd, *tickahead.Tick[crowd, aim]) {}})
	if err != nil {
		t.Fatal(err)
	}
	var last aim
	game.WatchInputs(unsafe.Pointer(new(crowd)), func(input unsafe.Pointer) { last = *(*aim)(input) })
	call := joinFromC(t, game)
	const unknownKey = 99
	call(updateCall, unsafe.Pointer(&[2]int32{1, 0}), bridge.OK)
	call(updateCall, unsafe.Pointer(&[2]int32{2, unknownKey}), bridge.Invalid)
	call(idleCall, nil, bridge.OK)
	if last.Yaw != 1 {
		t.Errorf("the input is %+v", last)
	}
}

// handOver takes turns between the two ways, and prints the median microseconds of each. Both read every field.
const handOver = `import { readFileSync } from "node:fs";
import { connect } from "./index.js";
const game = await connect("", { wasm: readFileSync("client.wasm") });
const ways = [() => (game.update({ thrust: true }), game.world.ships.all), () => fieldByField()];
const times = [[], []];
for (let round = 0; round < 60; round++) {
  for (const [way, frames] of [[0, 200], [1, 5]]) {
    const start = performance.now();
    for (let i = 0; i < frames; i++) {
      let sum = 0;
      for (const s of ways[way]()) sum += s.owner + s.x + s.y + s.vx + s.vy + s.health;
      if (sum !== 1107000) throw new Error("the sum is " + sum);
    }
    times[way].push((1000 * (performance.now() - start)) / frames);
  }
}
console.log(...times.map((list) => list.sort((a, b) => a - b)[30]));
process.exit();`

// BenchmarkHandOver gives 1,000 entities of six fields to JavaScript, in Node. Run it with -benchtime=1x.
func BenchmarkHandOver(b *testing.B) {
	node := outside.Program(b, "there is no node; install Node.js", "node")
	dir := b.TempDir()
	game, _ := newCrowd()
	files := generate.TypeScript(&game.Description)
	support, err := gotool.WasmSupport(b.Context(), ".")
	files[generate.SupportName] = support
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	compile := gotool.Command(b.Context(), ".", "test", "-c", "-vet=off", "-trimpath", "-gcflags=std=-l", "-o", filepath.Join(dir, generate.WasmName))
	compile.Env = append(compile.Env, "GOOS=js", "GOARCH=wasm")
	if out, compileErr := compile.CombinedOutput(); errors.Join(err, compileErr) != nil {
		b.Fatalf("%v, %v:\n%s", err, compileErr, out)
	}
	var flat, fieldByField float64
	for b.Loop() {
		script := exec.CommandContext(b.Context(), node, "--input-type=module", "-e", handOver)
		script.Dir = dir
		out, err := script.CombinedOutput()
		if _, scanErr := fmt.Sscan(string(out), &flat, &fieldByField); errors.Join(err, scanErr) != nil {
			b.Fatalf("%v:\n%s", err, out)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(flat, "µs/flat")
	b.ReportMetric(fieldByField, "µs/field-by-field")
	b.ReportMetric(fieldByField/flat, "times")
}

func TestAPlayerWhoIsAwayKeepsOnlyItsAim(t *testing.T) {
	type pad struct {
		Aim  [2]float32 `net:"hold,step=1/8"`
		walk int8
	}
	pads := [2]pad{{[2]float32{1, 2}, 1}, {[2]float32{3, 4}, -1}}
	bridge.KeepOnlyHeld(reflect.TypeOf(pads), unsafe.Pointer(&pads))
	if pads != [2]pad{{Aim: [2]float32{1, 2}}, {Aim: [2]float32{3, 4}}} {
		t.Errorf("the input is %v", pads)
	}
}

func TestAFunctionThatCannotCrossIsNamed(t *testing.T) {
	rules := tickahead.Game[crowd, buttons]{Step: func(*crowd, *tickahead.Tick[crowd, buttons]) {}}
	for want, function := range map[string]any{
		"one result":              func(int) {},
		"cannot be given":         func(*crowd) int { return 0 },
		"cannot take or return a": func(int) []crowd { return nil },
	} {
		_, err := bridge.New(rules, bridge.Function{Name: "Odd", Parameters: []string{"x"}, Value: function})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "Odd") {
			t.Errorf("%T gives %v", function, err)
		}
	}
}
