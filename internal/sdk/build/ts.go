package build

import (
	"context"

	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/tool/gotool"
)

// TypeScript returns the npm package. It calls scripts with all but the wasm, which takes far
// longer, and then progress with a few words for each package that it compiles.
func (p *Plan) TypeScript(ctx context.Context, scripts func(generate.Files), progress func(string)) (generate.Files, error) {
	files := generate.TypeScript(p.Description)
	support, err := gotool.WasmSupport(ctx, p.program.Module)
	if err != nil {
		return nil, err
	}
	files[generate.SupportName] = append([]byte("// "+generate.Mark+"\n\n"), support...)
	scripts(files)
	err = p.withFiles(map[string]string{"tickahead_main.go": mainFile}, func(_ string, args []string) (err error) {
		files[generate.WasmName], err = gotool.BuildWasm(ctx, p.program.Module, append([]string{p.tags()}, args...), progress)
		return err
	})
	return files, err
}
