package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// Library is the name of a candidate's *sdk.Library.
const Library = "tickaheadLibrary"

// Heading starts a file that is added to the program's folder. The go command builds it
// only if it is named, so a package that is in that folder stays as it is.
const Heading = "//go:build ignore\n\npackage main\n\n"

var sdkImport = fmt.Sprintf("import tickaheadsdk %q\n", libraryPath+"/sdk")

// clientFiles returns the library's file, and what is kept of each file of package main.
func (r *reach) clientFiles(s site, functions string) map[string][]byte {
	files := map[string][]byte{"tickahead_library.go": r.libraryFile(s, functions)}
	if r.main == nil {
		return files
	}
	for _, file := range r.main.files {
		body := r.keptIn(file)
		if file == s.file {
			body += r.gameFunction(s)
		}
		// A file may be kept for a blank import alone.
		if text := r.imports(file, s, body) + body; strings.TrimSpace(text) != "" {
			files[filepath.Base(r.positions.File(file.Pos()).Name())] = []byte("package main\n\n" + text)
		}
	}
	return files
}

// qualified returns a name of the rules' package as libraryFile can use it.
func (p *Program) qualified(name string) string {
	if p.rules == p.main {
		return name
	}
	return "tickaheadrules." + name
}

func (r *reach) libraryFile(s site, functions string) []byte {
	body := fmt.Sprintf("var %s = tickaheadsdk.NewLibrary(tickaheadGame)\n\nvar tickaheadFunctions = []tickaheadsdk.Function{\n%s}\n", Library, functions)
	if s.object != nil {
		game := s.object.Name()
		if s.object.Pkg() == r.rules.Package {
			game = r.qualified(game)
		}
		if _, isFunction := s.object.(*types.Func); isFunction {
			game += "()"
		}
		body += gameFunction("", game)
	}
	imports := sdkImport
	if strings.Contains(body, "tickaheadrules.") {
		imports += fmt.Sprintf("import tickaheadrules %q\n", r.rules.Path())
	}
	for _, path := range r.contributors() {
		imports += fmt.Sprintf("import _ %q\n", path)
	}
	return []byte(Heading + imports + "\n" + body)
}

// contributors returns the packages whose start sets up the rules, and that the rules' own does not import.
func (r *reach) contributors() (paths []string) {
	for path, u := range r.units {
		setsUp := func(p *part) bool {
			return slices.Contains(u.files, p.file) && (r.steps[p.node] || len(r.keptOf(p.initStatements())) > 0)
		}
		if u != r.main && !slices.Contains(r.packages[r.rules.Path()].Deps, path) && slices.ContainsFunc(r.parts, setsUp) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func gameFunction(statements, game string) string {
	return fmt.Sprintf("\nfunc tickaheadGame() tickaheadsdk.Game {\n%sreturn tickaheadsdk.Of(%s, tickaheadFunctions...)\n}\n", statements, game)
}

func (r *reach) gameFunction(s site) string {
	var setUp strings.Builder
	for _, result := range r.errorResults(s) {
		setUp.WriteString(errorVariable(result.Name()))
	}
	setUp.WriteString(r.statements(s.file, s.earlier(), s.expression.Pos(), stops))
	return gameFunction(setUp.String()+r.lineOf(s.expression), r.text(s.file, s.expression))
}

func (r *reach) initFunction(p *part) string {
	asItIs := func(ast.Stmt) []edit { return nil }
	return "func init() {\n" + r.statements(p.file, p.initStatements(), p.node.End()-1, asItIs) + "}\n\n"
}

// statements returns the kept ones of those that a function has before end, each with its edits.
func (r *reach) statements(file *ast.File, statements []ast.Stmt, end token.Pos, edits func(ast.Stmt) []edit) string {
	var body strings.Builder
	for _, statement := range statements {
		if r.steps[statement] {
			body.WriteString(r.lineOf(statement) + r.text(file, statement, edits(statement)...) + "\n")
		}
		for node := range ast.Preorder(statement) {
			name, _ := node.(*ast.Ident)
			variable, ok := r.info.Defs[name].(*types.Var)
			switch {
			case !ok || name.Name == "_" || variable.Parent() == nil || !variable.Parent().Contains(end):
			case r.steps[statement]: // what used the variable may be gone
				fmt.Fprintf(&body, "_ = %s\n", name.Name)
			case r.used[variable] != nil: // it is an error that a kept statement assigns again
				body.WriteString(errorVariable(name.Name))
			}
		}
	}
	return body.String()
}

func errorVariable(name string) string { return fmt.Sprintf("var %s error\n_ = %[1]s\n", name) }

// lineOf returns a directive, so that a panic in the step names the line that its author knows.
func (r *reach) lineOf(node ast.Node) string { return "//line " + r.where(node) + "\n" }

func (r *reach) keptIn(file *ast.File) string {
	var body strings.Builder
	for _, p := range r.parts {
		if p.file != file || !r.kept[p] {
			continue
		}
		if p.initStatements() != nil {
			body.WriteString(r.initFunction(p))
			continue
		}
		for _, comment := range cmp.Or(p.doc, &ast.CommentGroup{}).List {
			if strings.HasPrefix(comment.Text, "//go:") {
				body.WriteString(comment.Text + "\n")
			}
		}
		body.WriteString(r.lineOf(p.node) + p.keyword + r.text(file, p.node) + "\n\n")
	}
	return body.String()
}

func (r *reach) imports(file *ast.File, s site, body string) string {
	var lines strings.Builder
	if file == s.file {
		lines.WriteString(sdkImport)
	}
	if strings.Contains(body, "//go:embed") {
		lines.WriteString("import _ \"embed\"\n")
	}
	for _, spec := range file.Imports {
		if r.needs(file, spec) {
			lines.WriteString("import " + r.text(file, spec) + "\n")
		}
	}
	return lines.String() + "\n"
}

func (r *reach) needs(file *ast.File, spec *ast.ImportSpec) bool {
	name := r.info.PkgNameOf(spec)
	switch {
	case name == nil:
		return false
	case name.Name() == "_":
		// One such as image/png adds a format to a package that the rules may use. Drivers of databases and the like do not.
		path := name.Imported().Path()
		return strings.Contains("/"+path, "/image/") && r.named["image"] || strings.HasPrefix(path, "crypto/") && r.named["crypto"]
	case name.Name() != ".":
		return r.used[name] != nil
	}
	for object, files := range r.used {
		if object.Parent() == name.Imported().Scope() && slices.Contains(files, file) {
			return true
		}
	}
	return false
}
