package site

import (
	"strings"
	"testing"
)

func moduleWith(data string) string {
	return "\x00asm\x01\x00\x00\x00" + "\x01\x01\x00" + string(appendSized([]byte{dataSection}, []byte(data))) + "\x00\x02\x01x"
}

func TestNearSegmentsAreJoined(t *testing.T) {
	// At 64, which needs a byte for its sign; at 69; and at 16,384.
	const first, second, far = "\x00\x41\xc0\x00\x0b\x02ab", "\x00\x41\xc5\x00\x0b\x01c", "\x00\x41\x80\x80\x01\x0b\x01d"
	got := string(joinSegments([]byte(moduleWith("\x03" + second + far + first))))
	if want := moduleWith("\x02" + "\x00\x41\xc0\x00\x0b\x06ab\x00\x00\x00c" + far); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}

	odd := []string{moduleWith("\x02" + first + first), moduleWith("\x02" + first + "\x01\x01p"), moduleWith("\x09" + first), moduleWith(strings.Repeat("\xff", 12))}
	whole := moduleWith("\x02" + first + second)
	for cut := range len(whole) - len("\x00\x02\x01x") {
		odd = append(odd, whole[:cut])
	}
	for _, module := range odd {
		if got := string(joinSegments([]byte(module))); got != module {
			t.Errorf("%q became %q", module, got)
		}
	}
}
