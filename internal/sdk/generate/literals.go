package generate

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

var leastInt64 = strconv.FormatInt(math.MinInt64, 10)

// numberOf gives a float a point if it has none, so that it is not read as an integer.
func numberOf(c bridge.Constant) string {
	if c.Kind == flat.Float64 && !strings.ContainsAny(c.Value, ".e") {
		return c.Value + ".0"
	}
	return c.Value
}

func tsLiteral(c bridge.Constant) string {
	switch c.Kind {
	case flat.String:
		return quote(c.Value)
	case flat.Int64, flat.Uint64:
		return c.Value + "n"
	}
	return c.Value
}

// quote gives JSON, which JavaScript reads alike.
func quote(value any) string {
	quoted, _ := json.Marshal(value) // it is given only strings
	return string(quoted)
}

func cLiteral(c bridge.Constant) string {
	digits, isNegative := strings.CutPrefix(numberOf(c), "-")
	switch {
	case c.Kind == flat.String:
		return cString(c.Value)
	case c.Value == leastInt64: // C negates a literal, and that one would not fit
		return "INT64_MIN"
	case c.Kind == flat.Uint64:
		digits = "UINT64_C(" + digits + ")"
	case c.Kind == flat.Int64:
		digits = "INT64_C(" + digits + ")"
	}
	if isNegative {
		return "(-" + digits + ")"
	}
	return digits
}

// cString uses octal escapes, which unlike hexadecimal ones end after three digits. A question mark could start a trigraph.
func cString(value string) string {
	var out strings.Builder
	for _, b := range []byte(value) {
		if b < ' ' || b > '~' || strings.ContainsRune(`"\?`, rune(b)) {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}

// gdLiteral gives an unsigned integer the signed one with the same bits.
func gdLiteral(c bridge.Constant) string {
	if unsigned, err := strconv.ParseUint(c.Value, 10, 64); err == nil && c.Kind == flat.Uint64 {
		c.Value = strconv.FormatInt(int64(unsigned), 10)
	}
	switch {
	case c.Kind == flat.String:
		return gdString(c.Value)
	case c.Value == leastInt64: // GDScript may negate a literal, and that one would not fit
		return fmt.Sprint(int64(math.MinInt64+1), " - 1")
	}
	return numberOf(c)
}

// gdString writes a zero, which a String cannot hold, as the extension reads one.
func gdString(value string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(value, "\x00", "\ufffd") {
		if r < ' ' || r > '~' || r == '"' || r == '\\' {
			fmt.Fprintf(&out, `\U%06x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
