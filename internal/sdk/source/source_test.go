package source

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/tickahead/tickahead/internal/test/outside"
	"github.com/tickahead/tickahead/internal/tool/gotool"
)

// load also returns a function that gives a candidate's text, and fails unless that compiles.
func load(t *testing.T, dir, rules string) (*Program, func(*testing.T, Candidate) string) {
	outside.SkipUnderRace(t)
	var listing string
	list := func(ctx context.Context, args ...string) (_ string, err error) {
		listing, err = gotool.Output(ctx, ".", append([]string{"list"}, args...)...)
		return listing, err
	}
	program, err := Load(t.Context(), list, dir, rules)
	if err != nil {
		t.Fatal(err)
	}
	packages, _, _ := decode(listing)
	positions := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", func(pkg string) (io.ReadCloser, error) { return os.Open(packages[pkg].Export) })}
	return program, func(t *testing.T, c Candidate) (text string) {
		if c.Err != nil {
			return c.Err.Error()
		}
		var files []*ast.File
		for name, content := range c.Files {
			file, err := parser.ParseFile(positions, name, content, 0)
			if err != nil {
				t.Fatalf("%s: %v:\n%s", c.Where, err, content)
			}
			files = append(files, file)
			text += string(content)
		}
		if _, err := config.Check("main", positions, files, nil); err != nil {
			t.Fatalf("%s: %v:\n%s", c.Where, err, text)
		}
		return text
	}
}

func TestEachWayOfGivingTheGameIsFollowed(t *testing.T) {
	program, textOf := load(t, "./testdata/forms", libraryPath+"/internal/test/zoo")
	wants := []struct{ has, lacks string }{
		{"Of(zoo.Game,", "TickRate"},
		{"Rules.TickRate = 30", "tune"},
		{`Name: "inline"`, "Rules"},
		{"tune(&game, rate)", "Commands"},
		{"it uses game, which is known only as the program runs", "Of("},
		{"Of(Rules,", "tune"},
		{"Of(tickaheadrules.Game,", "Rules"},
	}
	candidates := program.Candidates()
	if len(candidates) != len(wants) {
		t.Fatalf("there are %d candidates", len(candidates))
	}
	for i, c := range candidates {
		if text := textOf(t, c); !strings.Contains(text, wants[i].has) || strings.Contains(text, wants[i].lacks) || strings.Contains(text, cliPath) {
			t.Errorf("%s:\n%s", c.Where, text)
		}
	}
}

// verdicts returns the code and the comment of each line of a program.
func verdicts(t *testing.T, dir string) (lines [][2]string) {
	source, err := os.ReadFile(dir + "/main.go")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(source)) {
		code, verdict, _ := strings.Cut(strings.TrimSpace(line), " // ")
		lines = append(lines, [2]string{strings.TrimSpace(code), verdict})
	}
	return lines
}

// checkVerdicts fails unless the client's text has or lacks each line that is so marked.
func checkVerdicts(t *testing.T, dir, text string) {
	t.Helper()
	for _, line := range verdicts(t, dir) {
		code, verdict := line[0], line[1]
		if (verdict == "has" || verdict == "lacks") && strings.Contains(text, code) != (verdict == "has") {
			t.Errorf("a client %s this, but it is otherwise: %s", verdict, code)
		}
	}
}

var setUpRules = libraryPath + "/internal/sdk/source/testdata/setup/rules"

func TestAClientHasTheRulesSetUpAndNoneOfTheServers(t *testing.T) {
	program, textOf := load(t, "./testdata/setup", setUpRules)
	text := textOf(t, program.Candidates()[0])
	checkVerdicts(t, "testdata/setup", text)
	if strings.Contains(text, "secret") || !strings.Contains(text, `import _ "`+path.Dir(setUpRules)+`/weapons"`) {
		t.Errorf("the client is\n%s", text)
	}
}

func TestSetUpThatAClientCannotRepeatIsRefusedByItsLine(t *testing.T) {
	program, _ := load(t, "./testdata/differs", setUpRules)
	err := program.Candidates()[0].Err
	if !errors.Is(err, ErrDiffers) {
		t.Fatalf("the error is %v", err)
	}
	for i, line := range verdicts(t, "testdata/differs") {
		if strings.Contains(err.Error(), fmt.Sprintf("main.go:%d ", i+1)) != (line[1] == "refused") {
			t.Errorf("of line %d, %s, the error is: %v", i+1, line, err)
		}
	}
}

func TestAGameCanBeGivenInAFunctionThatReturnsErrors(t *testing.T) {
	program, textOf := load(t, "./testdata/inrun", "main")
	candidate := program.Candidates()[0]
	if candidate.Err != nil {
		t.Fatal(candidate.Err)
	}
	t.Run("with its set-up", func(t *testing.T) { checkVerdicts(t, "testdata/inrun", textOf(t, candidate)) })
	t.Run("with only the constants that the rules use", func(t *testing.T) {
		var names []string
		for _, c := range candidate.Constants {
			names = append(names, c.Name)
		}
		if got := strings.Join(names, " "); got != "Area Damage Reach Width" {
			t.Errorf("the client has %s", got)
		}
	})
}
