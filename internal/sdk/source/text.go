package source

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// edit replaces a span of the source, which may be empty.
type edit struct {
	from, to token.Pos
	text     string
}

// text returns a node's source in package main, with nil for each omitted value, and with the further edits.
// The other lines keep their numbers.
func (p *Program) text(file *ast.File, node ast.Node, further ...edit) string {
	edits := slices.Concat(further, p.omissions(node))
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var text strings.Builder
	from := node.Pos()
	for _, e := range edits {
		text.WriteString(p.span(file, from, e.from))
		text.WriteString(strings.Repeat("\n", strings.Count(p.span(file, e.from, e.to), "\n")) + e.text)
		from = e.to
	}
	return text.String() + p.span(file, from, node.End())
}

func (p *Program) span(file *ast.File, from, to token.Pos) string {
	return string(p.main.texts[file][from-file.FileStart : to-file.FileStart])
}

func (p *Program) omissions(node ast.Node) (edits []edit) {
	ast.Inspect(node, func(inner ast.Node) bool {
		for _, name := range p.orphans[inner] {
			edits = append(edits, edit{inner.Pos(), inner.Pos(), "_ = " + name + "; "})
		}
		if p.omitted[inner] {
			edits = append(edits, edit{inner.Pos(), inner.End(), "nil"})
		}
		return !p.omitted[inner]
	})
	return edits
}

// stops turns each return in a statement of a site's function into a failure of the client's
// own function, whose result is of another type.
func stops(statement ast.Stmt) (edits []edit) {
	ast.Inspect(statement, func(node ast.Node) bool {
		if _, isReturn := node.(*ast.ReturnStmt); isReturn {
			results := node.Pos() + token.Pos(len("return"))
			edits = append(edits, edit{results, results, " tickaheadsdk.Stopped("}, edit{node.End(), node.End(), ")"})
		}
		_, isFunction := node.(*ast.FuncLit)
		return !isFunction
	})
	return edits
}
