package generate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// words splits a name at its capitals, and at whatever is neither a letter nor a digit. The words
// are in lower case: "maxHP" gives max and hp, "HTTPPort" http and port, and "IDs" only ids.
func words(name string) (list []string) {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for part := range strings.FieldsFuncSeq(name, isSeparator) {
		runes := []rune(part)
		start := 0
		for i := 1; i < len(runes); i++ {
			if startsWord(runes, i) {
				list = append(list, strings.ToLower(string(runes[start:i])))
				start = i
			}
		}
		list = append(list, strings.ToLower(string(runes[start:])))
	}
	return list
}

func startsWord(runes []rune, i int) bool {
	isLower := func(at int) bool { return at < len(runes) && unicode.IsLower(runes[at]) }
	switch {
	case !unicode.IsUpper(runes[i]):
		return false
	case !unicode.IsUpper(runes[i-1]):
		return true
	}
	isPlural := isLower(i+1) && runes[i+1] == 's' && !isLower(i+2)
	return isLower(i+1) && !isPlural
}

func capitalise(word string) string {
	runes := []rune(word)
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes)
}

// identifier mends a name that is empty, or starts with a digit.
func identifier(name string) string {
	name = cmp.Or(name, "unnamed")
	if unicode.IsDigit([]rune(name)[0]) {
		return "n" + name
	}
	return name
}

func camel(name string) string {
	list := words(name)
	for i := 1; i < len(list); i++ {
		list[i] = capitalise(list[i])
	}
	return identifier(strings.Join(list, ""))
}

func pascal(name string) string { return capitalise(camel(name)) }

// snake writes a letter outside ASCII by its number, since not every C compiler takes those.
func snake(name string) string {
	var text strings.Builder
	for _, r := range strings.Join(words(name), "_") {
		if r > unicode.MaxASCII {
			fmt.Fprintf(&text, "u%04x", r)
		} else {
			text.WriteRune(r)
		}
	}
	return identifier(text.String())
}

// prefixOf returns a game's name as a word of C.
func prefixOf(game string) string {
	if len(words(game)) == 0 {
		return "game"
	}
	return snake(game)
}

// scope hands out names that differ from each other, and from those that a language keeps.
type scope struct {
	reserved func(string) bool
	taken    map[string]bool
}

func newScope(reserved func(string) bool) *scope { return &scope{reserved, map[string]bool{}} }

// take adds an underscore to a name that is reserved, and _2, _3 and so on to one that is taken.
func (s *scope) take(name string) string {
	free := name
	if s.reserved(name) {
		free += "_"
	}
	for n := 2; s.taken[free]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	s.taken[free] = true
	return free
}

// anyOf returns a test for the words of a text.
func anyOf(text string) func(string) bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return func(name string) bool { return set[name] }
}
