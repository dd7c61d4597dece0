package gate

import (
	"cmp"
	"crypto/ecdh"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/secure"
)

// sweepGap is the longest that a timeout or a repeat waits to be noticed.
const sweepGap = 50 * time.Millisecond

// Rules is who a door lets in. Its fields are those of the same names in server.Config.
type Rules struct {
	Password       string
	AdmitTimeout   time.Duration
	JoinsPerMinute int
	LimitLoopback  bool
}

// Door takes every packet. It proves addresses, makes connections, and keeps
// them until they are handed to a hall. It is not safe for concurrent use.
type Door struct {
	desk
	config  Config
	cookies *secure.Cookies

	unseated []*peer // in order of arrival
	byID     map[uint32]*peer
	byHello  map[helloKey]*peer
	knocks   []*Knock
	bans     []Ban
	// joins is when each address will have paid for its joins so far.
	joins map[netip.Prefix]clock.Instant
	// nextExcess is when a join beyond that may next be told of.
	nextExcess clock.Instant
	// left holds the last connections that said goodbye. The further copies of a
	// goodbye are no fault, and are not counted as one.
	left      [64]goodbye
	nextLeft  int
	handshake clock.Instant      // when the handshakes so far will have been paid for
	shares    [256]clock.Instant // the same for each bucket of addresses
}

type goodbye struct {
	id    uint32
	until clock.Instant
}

const goodbyeLife = time.Second

// NewDoor uses Config's Key, Timeout, Rules, Random and Notify.
func NewDoor(now clock.Instant, config Config) (*Door, error) {
	if err := cmp.Or(protocol.CheckTimeout("Timeout", config.Timeout), config.complete()); err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, protocol.DefaultTimeout)
	if config.Key == nil {
		// GenerateKey would ignore Random, and a simulation must repeat.
		secret := make([]byte, 32)
		_, readErr := io.ReadFull(config.Random, secret)
		key, err := ecdh.X25519().NewPrivateKey(secret)
		if err = errors.Join(readErr, err); err != nil {
			return nil, err
		}
		config.Key = key
	}
	if config.Key.Curve() != ecdh.X25519() {
		return nil, fmt.Errorf("the Key is on the curve %v; make it with ecdh.X25519().GenerateKey", config.Key.Curve())
	}
	cookies, err := secure.NewCookies(config.Random)
	return &Door{
		desk: newDesk(now, config.Notify), config: config, cookies: cookies, handshake: now, nextExcess: now,
		byID: map[uint32]*peer{}, byHello: map[helloKey]*peer{}, joins: map[netip.Prefix]clock.Instant{},
	}, err
}

// PublicKey returns the key that clients may pin.
func (d *Door) PublicKey() *ecdh.PublicKey { return d.config.Key.PublicKey() }

// Receive takes a datagram, which it may overwrite and does not keep. If that is
// for a hall it leaves it alone, and returns the hall.
func (d *Door) Receive(now clock.Instant, from conn.Path, packet []byte) *Hall {
	drop := protocol.Malformed
	id, sealed := secure.ConnectionID(packet)
	switch p := d.byID[id]; {
	case len(packet) > protocol.MaxPacket:
		drop = protocol.Oversized
	case sealed && p != nil && p.hall != nil:
		return p.hall
	case sealed && p != nil:
		drop = d.receiveSealed(now, p, from, packet)
	case sealed && slices.ContainsFunc(d.left[:], func(b goodbye) bool { return b.id == id && now < b.until }):
		drop = protocol.Taken
	case sealed:
		drop = protocol.UnknownConnection
	default:
		if hello, ok := secure.ParseHello(packet); ok {
			drop = d.receiveHello(now, from, &hello)
		}
	}
	d.drops[drop]++
	return nil
}

func (d *Door) receiveSealed(now clock.Instant, p *peer, from conn.Path, packet []byte) protocol.Drop {
	play, drop := p.open(now, from, packet, d.config.Random)
	if drop != protocol.Taken {
		return drop
	}
	if p.goodbye() != nil {
		d.Forget(now, Gone{p, true})
		return protocol.Taken
	}
	if play.Number != 0 && p.knock != nil {
		p.conn.Nudge(now) // or a slow decision would pass for a dead server
	}
	for data, ok := p.conn.NextBytes(); ok; data, ok = p.conn.NextBytes() {
		join, isJoin := protocol.Decode(data).(protocol.Join)
		if !isJoin || p.knock != nil || p.refused {
			d.end(now, p, brokeProtocol)
			return protocol.Malformed
		}
		d.knock(now, p, join)
	}
	p.conn.Flush(now)
	return protocol.Taken
}

// Advance runs the repeats and timeouts that are due.
func (d *Door) Advance(now clock.Instant) {
	if now < d.nextSweep {
		return
	}
	d.swept(now)
	d.forgetJoins(now)
	for _, p := range slices.Backward(d.unseated) { // ending one moves only those after it
		switch ending := p.overdue(now, d.config.Timeout); {
		case p.refused && p.conn.Delivered():
			d.Forget(now, Gone{peer: p})
		case ending != nil:
			d.end(now, p, *ending)
		case p.knock != nil && now >= p.knock.Until:
			d.Refuse(now, p.knock, TooSlow)
		default:
			p.conn.Flush(now)
		}
	}
}

// Deadline returns when to call Advance next.
func (d *Door) Deadline() clock.Instant { return d.nextSweep }

// HangUp forgets the connections on a path that the driver knows to be gone for good.
func (d *Door) HangUp(now clock.Instant, path conn.Path) {
	for _, p := range slices.Backward(d.unseated) {
		if p.conn.Path() == path {
			d.Forget(now, Gone{peer: p})
		}
	}
}

// Close ends the connections that are in no hall.
func (d *Door) Close(now clock.Instant, ending protocol.Ending) {
	for _, p := range slices.Backward(d.unseated) {
		d.end(now, p, ending)
	}
}

func (d *Door) end(now clock.Instant, p *peer, ending protocol.Ending) {
	p.conn.End(now, ending)
	d.Forget(now, Gone{peer: p})
}

// Gone is a connection that has ended.
type Gone struct {
	peer        *peer
	saidGoodbye bool
}

// Forget stops routing a connection's packets.
func (d *Door) Forget(now clock.Instant, gone Gone) {
	p := gone.peer
	if p.hall == nil {
		p.knock, d.unseated = nil, slices.DeleteFunc(d.unseated, func(other *peer) bool { return other == p })
	}
	delete(d.byID, p.id)
	delete(d.byHello, p.hello)
	if gone.saidGoodbye {
		d.left[d.nextLeft], d.nextLeft = goodbye{p.id, now.Add(goodbyeLife)}, (d.nextLeft+1)%len(d.left)
	}
}
