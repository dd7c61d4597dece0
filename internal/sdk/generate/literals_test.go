package generate

import (
	"testing"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

func TestAConstantKeepsItsValueAndItsWidth(t *testing.T) {
	for _, row := range []struct {
		kind  flat.Kind
		value string
		want  [3]string // in TypeScript, C and GDScript
	}{
		{flat.Int, "-3", [3]string{"-3", "(-3)", "-3"}},
		{flat.Int64, "-3", [3]string{"-3n", "(-INT64_C(3))", "-3"}},
		{flat.Uint64, "9223372036854775808", [3]string{"9223372036854775808n", "UINT64_C(9223372036854775808)", "-9223372036854775807 - 1"}},
		{flat.Float64, "2", [3]string{"2", "2.0", "2.0"}},
		{flat.Float64, "1e+21", [3]string{"1e+21", "1e+21", "1e+21"}},
		{flat.String, "-\"\n", [3]string{`"-\"\n"`, `"-\042\012"`, `"-\U000022\U00000a"`}},
	} {
		c := bridge.Constant{Kind: row.kind, Value: row.value}
		if got := [3]string{tsLiteral(c), cLiteral(c), gdLiteral(c)}; got != row.want {
			t.Errorf("%q gives %q, want %q", row.value, got, row.want)
		}
	}
}
