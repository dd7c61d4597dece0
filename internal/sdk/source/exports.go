package source

import (
	"errors"
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

const exportDirective = "//tickahead:export"

// markedFunctions returns those of the rules' package that have the directive.
func (p *Program) markedFunctions() (list []*ast.FuncDecl) {
	isDirective := func(comment *ast.Comment) bool { return strings.TrimSpace(comment.Text) == exportDirective }
	for _, file := range p.rules.files {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Doc != nil && slices.ContainsFunc(f.Doc.List, isDirective) {
				list = append(list, f)
			}
		}
	}
	return list
}

// keepMarked keeps the marked functions, and returns them as the elements of a []sdk.Function.
func (r *reach) keepMarked() (string, error) {
	var elements strings.Builder
	for _, function := range r.markedFunctions() {
		value, err := r.valueOf(function)
		if err != nil {
			return "", fmt.Errorf("%s: %s is marked %s, but %w", r.where(function), function.Name, exportDirective, err)
		}
		if r.main != nil {
			r.use(nil, r.info.ObjectOf(firstNameOf(function)))
		}
		fmt.Fprintf(&elements, "{Name: %q, Parameters: %#v, Value: %s},\n", function.Name.Name, parameterNames(function), value)
	}
	return elements.String(), nil
}

// firstNameOf returns a function's name, or the type of a method's receiver. That is nil unless it is a plain name.
func firstNameOf(function *ast.FuncDecl) *ast.Ident {
	if function.Recv == nil {
		return function.Name
	}
	name, _ := function.Recv.List[0].Type.(*ast.Ident)
	return name
}

// valueOf returns the expression by which libraryFile names a function.
func (p *Program) valueOf(function *ast.FuncDecl) (string, error) {
	first := firstNameOf(function)
	switch {
	case first == nil:
		return "", errors.New("its receiver is a pointer, or generic; give it a plain value")
	case p.rules != p.main && !(function.Name.IsExported() && first.IsExported()):
		return "", errors.New("it is not exported")
	case function.Type.TypeParams != nil:
		return "", errors.New("it is generic")
	case function.Recv == nil:
		return p.qualified(first.Name), nil
	}
	return p.qualified(first.Name) + "." + function.Name.Name, nil
}

// parameterNames starts with a method's receiver, which is named after its type.
func parameterNames(function *ast.FuncDecl) (names []string) {
	if function.Recv != nil {
		names = append(names, firstNameOf(function).Name)
	}
	for _, field := range function.Type.Params.List {
		if len(field.Names) == 0 {
			names = append(names, "value")
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}
