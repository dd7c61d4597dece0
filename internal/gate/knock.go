package gate

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/stats"
)

const (
	// maxAdmitTimeout is under the 20 s that a client waits for its first world.
	defaultAdmitTimeout, maxAdmitTimeout = 5 * time.Second, 15 * time.Second
	// defaultJoinsPerMinute is also how many may come at once: a full room from one LAN party, twice over.
	defaultJoinsPerMinute, MaxJoinsPerMinute = 512, 1_000_000
)

// TooSlow refuses a join that was not decided in time.
var TooSlow = protocol.Ending{End: stats.Unauthorized, Text: "the server could not check the join in time; try again"}

var tooManyJoins = protocol.Ending{End: stats.ServerFull, Text: "too many joins have come from this address; wait a minute"}

func (r *Rules) complete() error {
	switch {
	case r.AdmitTimeout < 0 || r.AdmitTimeout > maxAdmitTimeout:
		return fmt.Errorf("AdmitTimeout is %v; it must be above 0 and at most %v", r.AdmitTimeout, maxAdmitTimeout)
	case r.JoinsPerMinute < 0 || r.JoinsPerMinute > MaxJoinsPerMinute:
		return fmt.Errorf("JoinsPerMinute is %d; it must be from 1 to %d", r.JoinsPerMinute, MaxJoinsPerMinute)
	}
	r.AdmitTimeout, r.JoinsPerMinute = cmp.Or(r.AdmitTimeout, defaultAdmitTimeout), cmp.Or(r.JoinsPerMinute, defaultJoinsPerMinute)
	return protocol.CheckPassword(r.Password)
}

// Knock is a join that waits for the driver to decide it, by [Door.Refuse] or [Door.Hand].
type Knock struct {
	Join protocol.Join
	Path conn.Path
	// Token is zero if the join has none.
	Token TokenHash
	// At is when it came. At Until the door refuses it.
	At, Until clock.Instant

	peer *peer
}

// TokenHash tells tokens apart without keeping them.
type TokenHash [sha256.Size]byte

func (d *Door) knock(now clock.Instant, p *peer, join protocol.Join) {
	k := &Knock{Join: join, Path: p.conn.Path(), At: now, Until: now.Add(d.config.AdmitTimeout), peer: p}
	if p.knock = k; join.Token != "" {
		k.Token = sha256.Sum256([]byte(join.Token))
	}
	given, wanted := sha256.Sum256([]byte(join.Password)), sha256.Sum256([]byte(d.config.Password))
	switch ban := d.banOf(now, k.Path); {
	case !d.mayJoin(now, k.Path):
		d.refuseExcess(now, k)
	case ban != nil:
		d.Refuse(now, k, protocol.Ending{End: stats.Unauthorized, Text: ban.text()})
	case d.config.Password == "" || subtle.ConstantTimeCompare(given[:], wanted[:]) == 1:
		d.knocks = append(d.knocks, k)
	case join.Password == "":
		d.Refuse(now, k, protocol.Ending{End: stats.Unauthorized, Text: "this server needs a password"})
	default:
		d.Refuse(now, k, protocol.Ending{End: stats.Unauthorized, Text: "the password is wrong"})
	}
}

// mayJoin counts a join against its address.
func (d *Door) mayJoin(now clock.Instant, path conn.Path) bool {
	address := path.Address().Addr()
	if !address.IsValid() || address.IsLoopback() && !d.config.LimitLoopback {
		return true
	}
	network := protocol.Subscriber(address)
	paid := max(d.joins[network], now).Add(time.Minute / time.Duration(d.config.JoinsPerMinute))
	if paid.Sub(now) > time.Minute {
		return false
	}
	d.joins[network] = paid
	return true
}

// refuseExcess refuses a join beyond its address's rate. It counts them all but
// tells of one a second, or an address could write 400 lines a second to the log.
func (d *Door) refuseExcess(now clock.Instant, k *Knock) {
	if now >= d.nextExcess {
		d.nextExcess = now.Add(time.Second)
		d.Refuse(now, k, tooManyJoins)
		return
	}
	k.peer.refuse(now, protocol.Refusal{Ending: tooManyJoins})
	d.ends[tooManyJoins.End]++
}

// forgetJoins keeps the addresses to those of a minute's handshakes, which is 30,000 at most.
func (d *Door) forgetJoins(now clock.Instant) {
	maps.DeleteFunc(d.joins, func(_ netip.Prefix, paid clock.Instant) bool { return paid <= now })
}

// Knocks returns the joins that have come since the last call.
func (d *Door) Knocks() (knocks []*Knock) {
	knocks, d.knocks = d.knocks, nil
	return knocks
}

// Waiting reports whether a join is still to be decided.
func (d *Door) Waiting(k *Knock) bool { return k.peer.hall == nil && k.peer.knock == k }

// Refuse turns a join down, if it is waiting.
func (d *Door) Refuse(now clock.Instant, k *Knock, ending protocol.Ending) {
	if d.Waiting(k) {
		k.peer.refuse(now, protocol.Refusal{Ending: ending})
		d.notify(k.peer, stats.Client{Name: k.Join.Name, End: ending.End}, ending.Text)
	}
}

// Hand routes a join's packets to a hall from now on, and reports whether it did.
// If so [Hall.Seat] must follow, before the hall is given any packet.
func (d *Door) Hand(now clock.Instant, k *Knock, h *Hall) bool {
	if ban := d.banOf(now, k.Path); ban != nil {
		d.Refuse(now, k, protocol.Ending{End: stats.Unauthorized, Text: ban.text()})
	}
	if !d.Waiting(k) {
		return false
	}
	k.peer.hall, d.unseated = h, slices.DeleteFunc(d.unseated, func(other *peer) bool { return other == k.peer })
	return true
}
