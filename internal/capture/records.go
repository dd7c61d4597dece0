package capture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// maxRecordBytes is four times the most that tcpdump and Wireshark capture of a packet.
	maxRecordBytes = 1 << 20
	// maxInterfaceBytes bounds a section's descriptions of interfaces, which pcapgo keeps. Each takes about 100.
	maxInterfaceBytes = 1 << 20

	sectionBlock   = 0x0a0d0d0a
	interfaceBlock = 1
	oldPacketBlock = 2
	simpleBlock    = 3
	packetBlock    = 6
	byteOrderMagic = 0x1a2b3c4d
)

// records stands between a file and pcapgo, which trusts lengths and keeps
// what it does not need. It passes on only whole records of a sane size, and
// mends the quirks that Wireshark forgives. At a fault it ends the file.
type records struct {
	source       *bufio.Reader
	order        binary.ByteOrder
	ng, modified bool

	started        bool
	interfaceBytes int
	record         []byte
	passed         int // how much of record
	failure        error
}

func (r *records) Read(p []byte) (int, error) {
	for r.passed == len(r.record) && r.failure == nil {
		r.record, r.passed = r.record[:0], 0
		if _, err := r.source.Peek(1); errors.Is(err, io.EOF) {
			return 0, io.EOF
		} else if err != nil {
			r.failure = explain(err)
		} else if r.ng {
			r.failure = r.readBlock()
		} else if r.started {
			r.failure = r.readPacket()
		} else {
			r.started, r.failure = true, r.readFileHeader()
		}
	}
	if r.failure != nil {
		return 0, io.EOF
	}
	n := copy(p, r.record[r.passed:])
	r.passed += n
	return n, nil
}

// extend reads until the record has that length.
func (r *records) extend(length int) error {
	have := len(r.record)
	r.record = slices.Grow(r.record, length-have)[:length]
	if _, err := io.ReadFull(r.source, r.record[have:]); err != nil {
		return explain(err)
	}
	return nil
}

func (r *records) word(at int) uint32 { return r.order.Uint32(r.record[at:]) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("the capture is damaged ("+format+")", args...)
}

// A pcap file starts: magic, major and minor version (2 bytes each), 8 unused bytes, snap length, link type.
func (r *records) readFileHeader() error {
	if err := r.extend(24); err != nil {
		return err
	}
	if r.modified {
		r.order.PutUint32(r.record, magicMicroseconds)
	}
	r.order.PutUint16(r.record[6:], 4)
	r.order.PutUint32(r.record[16:], maxRecordBytes)
	return nil
}

// A pcap record is: seconds, their fraction, bytes captured, bytes sent, data.
func (r *records) readPacket() error {
	const headerBytes = 16
	if start, _ := r.source.Peek(8); len(start) == 8 && r.order.Uint16(start[4:]) == 2 && r.order.Uint16(start[6:]) == 4 &&
		(r.order.Uint32(start) == magicMicroseconds || r.order.Uint32(start) == magicNanoseconds) {
		return errors.New("a second capture is joined to the end of the first (join them with mergecap)")
	}
	if err := r.extend(headerBytes); err != nil {
		return err
	}
	captured := r.word(8)
	if captured > maxRecordBytes {
		return damaged("a packet claims %d bytes, and the limit is %d", captured, maxRecordBytes)
	}
	if r.word(0)|r.word(4)|captured|r.word(12) == 0 {
		return damaged("it goes on with zeros")
	}
	r.order.PutUint32(r.record[12:], max(captured, min(r.word(12), maxRecordBytes)))
	if r.modified {
		if _, err := r.source.Discard(8); err != nil {
			return explain(err)
		}
	}
	return r.extend(headerBytes + int(captured))
}

// A pcapng block is: type, length, body, length again.
func (r *records) readBlock() error {
	const framingBytes = 12
	if err := r.extend(framingBytes); err != nil {
		return err
	}
	kind := r.word(0)
	if kind == sectionBlock {
		if r.order, r.interfaceBytes = binary.LittleEndian, 0; r.word(8) != byteOrderMagic {
			r.order = binary.BigEndian
		}
	}
	length := r.word(4)
	least, needed := leastBytes(kind)
	if length < least || length%4 != 0 || length > 1<<30 || needed && length > maxRecordBytes {
		return damaged("a block claims %d bytes", length)
	}
	if !needed {
		r.record = r.record[:0]
		if _, err := r.source.Discard(int(length) - framingBytes); err != nil {
			return explain(err)
		}
		return nil
	}
	if err := r.extend(int(length)); err != nil {
		return err
	}
	if r.word(int(length)-4) != length {
		return damaged("the two lengths of a block differ")
	}
	return r.checkBody(kind, length-least)
}

// leastBytes returns the length of a block with no data or options, and whether pcapgo is to see it.
func leastBytes(kind uint32) (bytes uint32, needed bool) {
	switch kind {
	case sectionBlock:
		return 28, true
	case interfaceBlock:
		return 20, true
	case simpleBlock:
		return 16, true
	case packetBlock, oldPacketBlock:
		return 32, true
	}
	return 12, false
}

// checkBody is given the room that the block has for data and options.
func (r *records) checkBody(kind, room uint32) error {
	switch kind {
	case sectionBlock:
		r.order.PutUint16(r.record[14:], 0) // version 1.2 is 1.0
		r.dropOptions(24)
	case interfaceBlock:
		if r.interfaceBytes += len(r.record); r.interfaceBytes > maxInterfaceBytes {
			return damaged("its list of interfaces is past the limit of %d bytes", maxInterfaceBytes)
		}
	case simpleBlock:
		r.order.PutUint32(r.record[8:], min(r.word(8), room))
	default:
		captured := r.word(20)
		if captured > room {
			return damaged("a packet claims %d bytes in a block with room for %d", captured, room)
		}
		r.dropOptions(28 + int(captured+3)&^3)
	}
	return nil
}

// dropOptions ends the block's body at that offset.
func (r *records) dropOptions(at int) {
	r.record = r.record[:at+4]
	r.order.PutUint32(r.record[4:], uint32(len(r.record)))
	r.order.PutUint32(r.record[at:], uint32(len(r.record)))
}
