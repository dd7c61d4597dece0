package client

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func FuzzOffer(f *testing.F) {
	f.Add(offerHeading + "\nhash 00ff\nhash 0a\nhost [::1]\nlater words\n")
	f.Add("<html>")
	f.Fuzz(func(t *testing.T, text string) {
		o, ours := parseOffer(text)
		if heading, _, _ := strings.Cut(text, "\n"); ours && heading != offerHeading {
			t.Fatalf("%q passes for an offer", text)
		}
		again := offerHeading + "\nhost " + o.host + "\n"
		for _, hash := range o.hashes {
			again += fmt.Sprintf("hash %x\n", hash)
		}
		if back, ours := parseOffer(again); !ours || !reflect.DeepEqual(back, o) {
			t.Fatalf("%+v came back as %+v", o, back)
		}
	})
}
