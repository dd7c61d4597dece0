package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// part is the least of a package that can be kept: a function, a variable, a type, or a group of constants.
type part struct {
	file *ast.File
	node ast.Node
	// keyword goes before a node that is only a spec. doc may have directives.
	keyword string
	doc     *ast.CommentGroup
}

// reach works out what of the game's packages an expression needs.
type reach struct {
	*Program
	parts []*part
	// byObject has each name's part. A type's has its methods too.
	byObject map[types.Object][]*part

	kept map[*part]bool
	// steps has the node of each step that is kept, and visited has every node that is.
	steps, visited map[ast.Node]bool
	// used has all that is named by what is kept, with the files that name it. named has the paths of their packages.
	used  map[types.Object][]*ast.File
	named map[string]bool
}

func newReach(p *Program) *reach {
	r := &reach{
		Program: p, byObject: map[types.Object][]*part{}, kept: map[*part]bool{}, steps: map[ast.Node]bool{}, visited: map[ast.Node]bool{},
		used: map[types.Object][]*ast.File{}, named: map[string]bool{},
	}
	for _, file := range p.files {
		for _, declaration := range file.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				r.addPart(&part{file: file, node: d, doc: d.Doc}, r.ownerOf(d))
			case *ast.GenDecl:
				r.addSpecs(file, d)
			}
		}
	}
	return r
}

// ownerOf returns a function, or for a method the name of its type, whichever alias the receiver has.
func (p *Program) ownerOf(function *ast.FuncDecl) types.Object {
	object := p.info.Defs[function.Name]
	if function.Recv == nil {
		return object
	}
	receiver := types.Unalias(object.(*types.Func).Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	if named, ok := receiver.(*types.Named); ok {
		return named.Obj()
	}
	return object // its type is one of C's
}

func (r *reach) addSpecs(file *ast.File, d *ast.GenDecl) {
	var constants []types.Object
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			r.addPart(&part{file: file, node: spec, keyword: "type "}, r.info.Defs[spec.Name])
		case *ast.ValueSpec:
			if d.Tok == token.CONST {
				constants = append(constants, r.declaredBy(spec)...)
				continue
			}
			doc := spec.Doc
			if !d.Lparen.IsValid() {
				doc = d.Doc
			}
			r.addPart(&part{file: file, node: spec, keyword: "var ", doc: doc}, r.declaredBy(spec)...)
		}
	}
	// The value of a constant may depend on its place in the group.
	if len(constants) > 0 {
		r.addPart(&part{file: file, node: d}, constants...)
	}
}

func (p *Program) declaredBy(spec *ast.ValueSpec) (objects []types.Object) {
	for _, name := range spec.Names {
		objects = append(objects, p.info.Defs[name])
	}
	return objects
}

func (r *reach) addPart(p *part, objects ...types.Object) {
	r.parts = append(r.parts, p)
	for _, object := range objects {
		r.byObject[object] = append(r.byObject[object], p)
	}
}

// visit keeps all that a node names.
func (r *reach) visit(file *ast.File, node ast.Node) {
	r.walk(node, func(inner ast.Node) {
		r.visited[inner] = true
		if name, ok := inner.(*ast.Ident); ok && r.info.Uses[name] != nil {
			r.use(file, r.info.Uses[name])
		}
	})
}

func (r *reach) use(file *ast.File, object types.Object) {
	object = originOf(object)
	if !slices.Contains(r.used[object], file) {
		r.used[object] = append(r.used[object], file)
	}
	if isGlobal(object) {
		r.named[object.Pkg().Path()] = true
	}
	for _, p := range r.byObject[object] {
		r.keep(p)
	}
}

func (r *reach) keep(p *part) {
	if !r.kept[p] {
		r.kept[p] = true
		r.visit(p.file, p.node)
	}
}

// originOf returns the declared function for an instance of a generic one, and any other object as it is.
func originOf(object types.Object) types.Object {
	if function, ok := object.(*types.Func); ok {
		return function.Origin()
	}
	return object
}
