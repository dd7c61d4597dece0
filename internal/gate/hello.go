package gate

import (
	"encoding/binary"
	"hash/crc32"
	"net/netip"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/secure"
)

const (
	// Handshakes are limited to 500 a second, after a burst of 256, so that a
	// flood of them leaves most of a core to the game. Refused clients try again.
	handshakeGap, handshakeBurst = 2 * time.Millisecond, 256
	// One address gets at most 400 a second, after a burst of 128, so that it cannot keep others out.
	shareGap, shareBurst = 2500 * time.Microsecond, 128
	// maxUnseated bounds the connections that are in no room. Beyond it the oldest is
	// forgotten, but one whose join is being decided only if all are.
	maxUnseated = 1024
)

type helloKey struct {
	from      netip.AddrPort
	via       string
	ephemeral [32]byte
}

// receiveHello keeps nothing, and answers with fewer bytes than it got, until
// the hello echoes a cookie.
func (d *Door) receiveHello(now clock.Instant, from conn.Path, hello *secure.Hello) protocol.Drop {
	if hello.Version != secure.Version {
		d.out.Add(from, hello.AppendVersion(d.out.Buffer()))
		return protocol.WrongProtocol
	}
	if !d.cookies.Valid(now, from.Remote, hello) {
		d.out.Add(from, d.cookies.Append(d.out.Buffer(), now, from.Remote, hello))
		if hello.Cookie != [len(hello.Cookie)]byte{} {
			return protocol.BadCookie
		}
		return protocol.Taken
	}
	p := d.byHello[helloKey{from.Remote, from.Via, hello.Ephemeral}]
	if p == nil {
		share := &d.shares[bucket(from.Remote.Addr())]
		paid, own := max(d.handshake, now), max(*share, now)
		if paid.Sub(now) >= handshakeBurst*handshakeGap || own.Sub(now) >= shareBurst*shareGap {
			return protocol.Busy
		}
		d.handshake, *share = paid.Add(handshakeGap), own.Add(shareGap)
		if p = d.accept(now, from, hello); p == nil {
			return protocol.Malformed
		}
	}
	d.out.Add(from, append(d.out.Buffer(), p.answer...))
	return protocol.Taken
}

func bucket(addr netip.Addr) uint8 {
	return uint8(crc32.ChecksumIEEE(protocol.Subscriber(addr).Addr().AsSlice()))
}

// accept returns nil if the hello's key is not a usable one.
func (d *Door) accept(now clock.Instant, from conn.Path, hello *secure.Hello) *peer {
	p := &peer{hello: helloKey{from.Remote, from.Via, hello.Ephemeral}, since: now}
	for p.id == 0 || d.byID[p.id] != nil {
		if binary.Read(d.config.Random, binary.BigEndian, &p.id) != nil {
			return nil
		}
	}
	session, answer, err := secure.Accept(hello, d.config.Key, p.id, d.config.Random)
	if err != nil {
		return nil
	}
	if len(d.unseated) == maxUnseated {
		// Handshakes come faster than joins may, and must not push out those that are being decided.
		oldest := slices.IndexFunc(d.unseated, func(other *peer) bool { return other.knock == nil })
		d.Forget(now, Gone{peer: d.unseated[max(0, oldest)]})
	}
	p.conn, p.answer = conn.New(now, session, from, &d.out, false), answer
	d.unseated, d.byID[p.id], d.byHello[p.hello] = append(d.unseated, p), p, p
	return p
}
