package generate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// isCKeyword is true of the keywords of C and C++, and of the lower-case macros of common headers and compilers.
var isCKeyword = anyOf(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const consteval
	constexpr constinit const_cast continue contract_assert co_await co_return co_yield decltype default delete do double dynamic_cast else enum
	explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq
	private protected public register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct
	switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile
	while xor xor_eq
	cdecl complex emit errno far foreach forever hyper i386 imaginary interface linux math_errhandling mips near noreturn pascal signals slots
	small sparc stderr stdin stdout sun unix`)

// CLibrary is a game's client for C.
type CLibrary struct {
	// Name is that of the library, and of the header less its ".h".
	Name string
	// Header is for the user. Source has it too, defines what it declares, and calls the Go function Entry.
	Header, Source []byte
	Entry          string
}

// cLanguage has the names that a game's parts take in C. Every global one starts with the prefix.
type cLanguage struct {
	*bridge.Description
	prefix string
	// globals has the lower-case names, and macros the upper-case ones.
	globals, macros *scope
	types           map[string]string // by keyOf
	// cases has the constant for each case of each choice, by keyOf.
	cases     map[string][]string
	functions []cFunction
}

// C returns the header and the source of a game's library.
func C(d *bridge.Description) CLibrary {
	c := newCLanguage(d)
	name := c.prefix + "_client"
	common := []string{"p", c.prefix, "P", strings.ToUpper(c.prefix), "library", name, "options", c.nameOf(d.Options)}
	header := fill("client.h.txt", append(common,
		"layout", strconv.FormatUint(uint64(d.Layout), 10), "constants", c.constants(), "types", c.typedefs(), "functions", c.prototypes())...)
	entry := "tickahead_" + c.prefix + "_call"
	source := fill("client.c.txt", append(common, "checks", c.layoutChecks(), "functions", c.definitions(), "entry", entry,
		"open", strconv.Itoa(bridge.OpenCall), "wait", strconv.Itoa(bridge.WaitCall), "close", strconv.Itoa(bridge.CloseCall))...)
	source = slices.Concat([]byte("#define "+strings.ToUpper(c.prefix)+"_BUILDING\n"), header, source)
	return CLibrary{Name: name, Header: header, Source: source, Entry: entry}
}

// These are the names that the header's template declares, less the game's prefix. The source's
// own names are in camelCase, which no name of a game's is.
const (
	cOwnGlobals = "client client_status id string string_of connect dial dial_with wait close error error_end"
	cOwnMacros  = "client_h api building layout ok joining ended queue_full invalid bad_handle panicked reconnecting"
)

func newCLanguage(d *bridge.Description) *cLanguage {
	c := &cLanguage{Description: d, prefix: prefixOf(d.Name), types: map[string]string{}, cases: map[string][]string{}}
	c.globals = newScope(isCReserved)
	c.macros = newScope(func(string) bool { return false })
	for name := range strings.FieldsSeq(cOwnGlobals) {
		c.global(name)
	}
	for name := range strings.FieldsSeq(cOwnMacros) {
		c.macro(name)
	}
	c.planFunctions()
	for _, t := range allTypes(d) {
		if t.Name != "" || t.Kind == flat.Slice || t.Kind == flat.Table {
			c.types[keyOf(t)] = c.global(titleOf(t))
		}
	}
	for i, choice := range []*flat.Type{d.Event, d.Message, d.Parcel} {
		for _, f := range choice.Fields {
			c.cases[keyOf(choice)] = append(c.cases[keyOf(choice)], c.macro([]string{"event", "message", "parcel"}[i]+"_"+f.Name))
		}
	}
	return c
}

// isCReserved also covers names such as size_t, which C++ does not let a field hide.
func isCReserved(name string) bool { return isCKeyword(name) || strings.HasSuffix(name, "_t") }

func (c *cLanguage) global(name string) string { return c.globals.take(c.prefix + "_" + snake(name)) }

func (c *cLanguage) macro(name string) string {
	return c.macros.take(strings.ToUpper(c.prefix + "_" + snake(name)))
}

// localNames returns the names of fields or parameters. None hides a type, or is one of the others.
func (c *cLanguage) localNames(fields []flat.Field, others string) (names []string) {
	isOther := anyOf(others)
	locals := newScope(func(name string) bool { return isCReserved(name) || isOther(name) || c.globals.taken[name] })
	for _, f := range fields {
		names = append(names, locals.take(snake(f.Name)))
	}
	return names
}

func (c *cLanguage) constants() string {
	var out text
	for _, constant := range c.Constants {
		out.line("#define %s %s", c.macro(constant.Name), cLiteral(constant))
	}
	return out.String()
}
