package site

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A module is a header and sections, each an ID, a length and a body. The body of
// the data section is a count of segments, which Go writes as
//
//	0x00 0x41 address 0x0b length bytes
//
// Numbers are LEB128, and the address is signed.
const (
	wasmHeaderBytes, dataSection = 8, 11
	segmentStart, addressEnd     = "\x00\x41", 0x0b
	// maxFilledGap is the longest run of zeros that is written out.
	maxFilledGap = 4096
)

// joinSegments returns a module that loads the same memory and is about 7%
// smaller gzipped. Go's linker starts a segment after each few zeros, and their
// addresses compress far worse than the zeros would. A module that it does not
// understand is returned as it is.
func joinSegments(module []byte) []byte {
	for at := wasmHeaderBytes; at < len(module); {
		body, rest, ok := cutSized(module[at+1:])
		if !ok {
			break
		}
		if module[at] == dataSection {
			if body, ok = joinData(body); ok {
				return slices.Concat(module[:at+1], appendSized(nil, body), rest)
			}
		}
		at = len(module) - len(rest)
	}
	return module
}

type segment struct {
	address uint64
	bytes   []byte
}

func joinData(section []byte) ([]byte, bool) {
	var all, joined []segment
	count, size := binary.Uvarint(section)
	for rest := section[max(size, 0):]; count > 0; count-- {
		next, after, ok := cutSegment(rest)
		if all, rest = append(all, next), after; !ok {
			return nil, false
		}
	}
	slices.SortFunc(all, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	var end uint64
	for _, next := range all {
		switch {
		case next.address < end:
			return nil, false // their order would matter
		case len(joined) > 0 && next.address-end <= maxFilledGap:
			last := &joined[len(joined)-1]
			last.bytes = append(append(last.bytes, make([]byte, next.address-end)...), next.bytes...)
		default:
			joined = append(joined, segment{next.address, slices.Clone(next.bytes)})
		}
		end = next.address + uint64(len(next.bytes))
	}
	body := binary.AppendUvarint(nil, uint64(len(joined)))
	for _, s := range joined {
		body = binary.AppendUvarint(append(body, segmentStart...), s.address)
		if last := &body[len(body)-1]; *last&0x40 != 0 { // it would be read as a sign
			*last |= 0x80
			body = append(body, 0)
		}
		body = appendSized(append(body, addressEnd), s.bytes)
	}
	return body, size > 0
}

func cutSegment(data []byte) (s segment, rest []byte, ok bool) {
	if len(data) < len(segmentStart) || string(data[:len(segmentStart)]) != segmentStart {
		return s, nil, false
	}
	data = data[len(segmentStart):]
	address, size := binary.Uvarint(data)
	if size <= 0 || size == len(data) || data[size-1]&0x40 != 0 || data[size] != addressEnd {
		return s, nil, false
	}
	bytes, rest, ok := cutSized(data[size+1:])
	return segment{address, bytes}, rest, ok
}

func cutSized(data []byte) (body, rest []byte, ok bool) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return nil, nil, false
	}
	return data[size:][:length], data[size:][length:], true
}

func appendSized(dst, body []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(body))), body...)
}
