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
	// maxUnseated bounds the connections that are in no room. Beyond it the oldest is forgotten.
	maxUnseated = 1024
)

type helloKey struct {
	from      netip.AddrPort
	via       string
	ephemeral [32]byte
}

// receiveHello keeps nothing, and answers with fewer bytes than it got, until
// the hello echoes a cookie.
func (g *Gate) receiveHello(now clock.Instant, from conn.Path, hello *secure.Hello) protocol.Drop {
	if hello.Version != secure.Version {
		g.out.Add(from, hello.AppendVersion(g.out.Buffer()))
		return protocol.WrongProtocol
	}
	if !g.cookies.Valid(now, from.Remote, hello) {
		g.out.Add(from, g.cookies.Append(g.out.Buffer(), now, from.Remote, hello))
		if hello.Cookie != [len(hello.Cookie)]byte{} {
			return protocol.BadCookie
		}
		return protocol.Taken
	}
	p := g.byHello[helloKey{from.Remote, from.Via, hello.Ephemeral}]
	if p == nil {
		share := &g.shares[bucket(from.Remote.Addr())]
		paid, own := max(g.handshake, now), max(*share, now)
		if paid.Sub(now) >= handshakeBurst*handshakeGap || own.Sub(now) >= shareBurst*shareGap {
			return protocol.Busy
		}
		g.handshake, *share = paid.Add(handshakeGap), own.Add(shareGap)
		if p = g.accept(now, from, hello); p == nil {
			return protocol.Malformed
		}
	}
	g.out.Add(from, append(g.out.Buffer(), p.answer...))
	return protocol.Taken
}

// bucket treats an IPv6 /64 as one address.
func bucket(addr netip.Addr) uint8 {
	ip := addr.AsSlice()
	return uint8(crc32.ChecksumIEEE(ip[:min(len(ip), 8)]))
}

// accept returns nil if the hello's key is not a usable one.
func (g *Gate) accept(now clock.Instant, from conn.Path, hello *secure.Hello) *peer {
	p := &peer{hello: helloKey{from.Remote, from.Via, hello.Ephemeral}, since: now}
	for p.id == 0 || g.byID[p.id] != nil {
		if binary.Read(g.config.Random, binary.BigEndian, &p.id) != nil {
			return nil
		}
	}
	session, answer, err := secure.Accept(hello, g.config.Key, p.id, g.config.Random)
	if err != nil {
		return nil
	}
	if g.unseated == maxUnseated {
		g.forget(g.peers[slices.IndexFunc(g.peers, func(p *peer) bool { return p.member == nil })])
	}
	p.conn, p.answer = conn.New(now, session, from, &g.out, false), answer
	g.peers, g.byID[p.id], g.byHello[p.hello] = append(g.peers, p), p, p
	g.unseated++
	return p
}
