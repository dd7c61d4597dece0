package build

import (
	"context"
	"fmt"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/sdk/source"
)

// C returns the header and the shared library.
func (p *Plan) C(ctx context.Context, target Target) (generate.Files, error) {
	compiler, err := p.compilerFor(ctx, target)
	if err != nil {
		return nil, err
	}
	library := generate.C(p.Description)
	name := "lib" + library.Name + ".so"
	switch target.OS {
	case "windows":
		name = library.Name + ".dll"
	case "darwin":
		name = "lib" + library.Name + ".dylib"
	}
	files := generate.Files{library.Name + ".h": library.Header}
	files[name], err = p.sharedLibrary(ctx, compiler, target, name, entryForC(library))
	return files, err
}

// entryForC has two files, since cgo allows no definitions of C in one that exports a function.
func entryForC(library generate.CLibrary) map[string]string {
	var preamble strings.Builder
	for line := range strings.Lines(string(library.Source)) {
		preamble.WriteString("// " + line)
	}
	return map[string]string{
		"tickahead_c.go": source.Heading + preamble.String() + "import \"C\"\n",
		"tickahead_main.go": source.Heading + fmt.Sprintf(`import "C"
import "unsafe"

//export %s
func %[1]s(client uint64, call int32, arguments, reply unsafe.Pointer) int32 {
	return %s.Call(client, call, arguments, reply)
}

func main() {}
`, library.Entry, source.Library),
	}
}
