package client

import (
	"encoding/hex"
	"strings"
)

// offerHeading is as package web serves it.
const offerHeading = "tickahead 1"

// offer is what a site says about reaching it by WebTransport.
type offer struct {
	host   string // to use in place of the site's, if set
	hashes [][]byte
}

// parseOffer is for browsers. It is built everywhere, since they cannot be fuzzed.
func parseOffer(text string) (o offer, ours bool) {
	text, ours = strings.CutPrefix(text, offerHeading+"\n")
	for line := range strings.SplitSeq(text, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "host":
			o.host = value
		case "hash":
			if hash, err := hex.DecodeString(value); err == nil {
				o.hashes = append(o.hashes, hash)
			}
		}
	}
	return o, ours
}
