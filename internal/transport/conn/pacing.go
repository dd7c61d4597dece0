package conn

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/transport/channel"
	"github.com/tickahead/tickahead/internal/transport/pace"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/internal/transport/secure"
)

// A connection asks to be flushed no more often than minFlushGap, and after ackFlushGap while it holds an ack.
const minFlushGap, ackFlushGap = 2 * time.Millisecond, 10 * time.Millisecond

// An ack for each packet of a download could fill a thin way up, so acks of mail keep these gaps.
const usualAckGap, narrowAckGap = 20 * time.Millisecond, 40 * time.Millisecond

// pacer holds all that a connection sends to the rate of its link.
type pacer struct {
	budget       pace.Budget
	link         pace.Link
	play         playFates
	lastSnapshot clock.Instant
	// waiting says that the latest Flush left messages for want of rate or window.
	waiting   bool
	nextFlush clock.Instant
}

// planFlush sets the next flush for when the rate will have paid for one more packet.
func (p *pacer) planFlush(now clock.Instant, owesAck bool) {
	p.nextFlush = clock.Never
	if p.waiting {
		p.nextFlush = now.Add(max(minFlushGap, time.Duration(pace.FullPacket*float64(time.Second)/p.budget.Rate())))
	}
	if owesAck {
		p.nextFlush = min(p.nextFlush, now.Add(ackFlushGap))
	}
}

// SetByteCap holds the connection to that many bytes a second, or with zero only to what the link carries.
func (c *Conn) SetByteCap(limit int) { c.pacer.budget.SetCap(limit) }

// hear tells the link what a play packet's ack has shown.
func (p *pacer) hear(now clock.Instant, play *Play) {
	if play.sample.Stamped && play.Newest {
		since := p.play.sentAt
		p.link.Count(since, p.play.count(play.sample.SentAt, play.Acked, play.feedback.lost))
	}
	if play.timed {
		p.link.Add(now, play.sample)
	}
}

// receiveFrame gives a channel one of its packets, and tells the link what the channel has learned.
func (c *Conn) receiveFrame(now clock.Instant, ch *channel.Channel, packet []byte) error {
	err := ch.Receive(now, packet)
	feedback := ch.TakeFeedback()
	c.pacer.link.Count(feedback.Since, feedback.Fates)
	if feedback.Sample.Stamped {
		c.pacer.link.Add(now, feedback.Sample)
	}
	return err
}

// MaySendInputs reports whether a client's next packet may carry its inputs. They are repeated
// until acknowledged, so a queue makes the packets larger, which makes the queue longer. Fewer
// packets end that and lose nothing, since each has all the inputs. Inputs never wait for the
// rate to grow, but only for a link that is known to be narrow, or has stopped answering.
func (c *Conn) MaySendInputs(now clock.Instant) bool {
	c.fill(now)
	if c.has(pace.Snapshots) {
		return true
	}
	if c.unanswered(now) {
		return false
	}
	c.pacer.limited()
	// The loss that is on trial may be random, and then the repeats are needed all the more.
	if c.pacer.link.Narrow() && !c.pacer.link.TryingLoss() {
		return false
	}
	c.pacer.budget.Forgive(pace.Snapshots)
	return true
}

// unanswered reports whether the ack of a play packet is long overdue.
func (c *Conn) unanswered(now clock.Instant) bool {
	ping := c.Ping()
	return c.acks.overdue(now, c.session.Sent(secure.Play), ping.Mean()+4*ping.Spread()+c.peerGap+protocol.KeepAlive)
}

// ByteLimit returns the bytes a second that the connection is held to.
func (c *Conn) ByteLimit() float64 { return c.pacer.budget.Rate() }

// Backlog returns about how many bytes of the protocol's messages are not yet acknowledged.
func (c *Conn) Backlog() int { return c.own.Queued() }

// PacketLimit returns the largest payload that the path is thought to carry.
func (c *Conn) PacketLimit() int { return c.sizer.Limit() }

// usualOverhead is about what a play packet holds besides its snapshot, without IP and UDP.
const usualOverhead = 27

// SnapshotBudget returns how many bytes of snapshot the connection can send
// now, or false if not even the least. gap is the time between snapshots.
func (c *Conn) SnapshotBudget(now clock.Instant, least int, gap time.Duration) (bytes int, ok bool) {
	c.fill(now)
	overhead := usualOverhead + c.path.headerBytes()
	packet := c.sizer.Limit() - usualOverhead
	need := least + overhead*(1+least/packet)
	bytes = c.pacer.budget.ForSnapshot(need, gap)
	if bytes == 0 && c.pacer.link.TryingLoss() && c.MaySend() {
		// The loss may be random, so the trial makes snapshots smaller but holds none back.
		c.pacer.budget.Forgive(pace.Snapshots)
		bytes = need
	}
	if c.pacer.link.Unproven(c.sentBytes) {
		// All that was sent may have been lost, so a little still goes.
		bytes = min(bytes, need)
		if now.Sub(c.pacer.lastSnapshot) < protocol.KeepAlive {
			bytes = 0
		}
	}
	if bytes > 0 {
		c.pacer.lastSnapshot = now
	}
	return max(least, bytes-overhead*(1+bytes/(packet+overhead))), bytes > 0
}

// SaveUp lets the next snapshot have all that this one leaves of the rate. It follows SnapshotBudget.
func (c *Conn) SaveUp() { c.pacer.budget.SaveUp() }

// SnapshotSent says how large a snapshot was, and whether SnapshotBudget cut it short.
func (c *Conn) SnapshotSent(bytes int, limited bool) {
	if bytes > 0 {
		c.pacer.link.Burst(bytes)
	}
	if limited && !c.pacer.link.Unproven(c.sentBytes) {
		c.pacer.limited()
	}
}

// limited lets the rate grow, if it is the link's and not the cap that is too low.
func (p *pacer) limited() {
	if p.budget.Rate() >= p.link.Rate() {
		p.link.Limited()
	}
}

// blocked is for a channel that waits for its window. It saves up no rate meanwhile, or it would
// send a burst when the window opens.
func (p *pacer) blocked(sources []source) {
	p.link.Blocked()
	p.waiting = true
	for _, s := range sources {
		p.budget.Trim(s.bucket, p.budget.Rate()*minFlushGap.Seconds())
	}
}

// MaySend reports whether the cap leaves room for another packet.
func (c *Conn) MaySend() bool { return c.pacer.budget.Open() }

func (c *Conn) fill(now clock.Instant) {
	// Messages that are only waiting for their acks are no backlog, so allow for a round trip of them.
	backlog := c.ownActive && float64(c.own.Queued()) > c.pacer.budget.Rate()*(c.Ping().Mean()+c.peerGap+time.Second/4).Seconds()
	rate := c.pacer.link.Rate()
	if c.isClient && c.unanswered(now) {
		// The repeated inputs are growing, and no feedback would tell of the queue that they build.
		rate = c.pacer.link.Carried()
	}
	c.pacer.budget.Fill(now, rate, backlog)
}

func (c *Conn) has(bucket pace.Bucket) bool { return c.pacer.budget.Has(bucket) }

func (c *Conn) spend(bucket pace.Bucket, bytes int) { c.pacer.budget.Spend(bucket, bytes) }

// source is a bucket that a channel may draw on, and for which priorities.
type source struct {
	bucket pace.Bucket
	ration channel.Ration
}

var (
	ownSources  = []source{{pace.Spare, channel.AllPriorities}, {pace.Protocol, channel.AllPriorities}}
	mailSources = []source{{pace.Spare, channel.AllPriorities}, {pace.Mail, channel.HighAndNormal}, {pace.LowMail, channel.AllPriorities}}
)

// nextFrame appends the channel's next packet that is due and can be paid for.
// One with only an ack always can, as far as the cap allows.
func (c *Conn) nextFrame(dst []byte, now clock.Instant, ch *channel.Channel, sources []source) (_ []byte, from pace.Bucket, due bool) {
	if !*c.active(ch) || !c.MaySend() {
		return dst, 0, false
	}
	defer func() { *c.active(ch) = due || !ch.Idle() || ch.OwesAck() }()
	path := c.channelPath(ch)
	if ch == c.own && c.piggybacks && !c.isClient && c.pacer.link.Unproven(c.sentBytes) {
		path.Ration = channel.NoData
		frame, due := ch.AppendPacket(dst, now, path)
		return frame, pace.Protocol, due
	}
	for _, s := range sources {
		path.Ration = s.ration
		if !c.has(s.bucket) {
			continue
		}
		frame, due := ch.AppendPacket(dst, now, path)
		if ch.Blocked() {
			c.pacer.blocked(sources)
		}
		if due || s.ration == channel.AllPriorities {
			return frame, s.bucket, due
		}
	}
	path.Ration = channel.NoData
	if !ch.Idle() {
		c.pacer.waiting = true
		c.pacer.limited()
		if c.isClient || c.closing != nil {
			c.pacer.link.SkipAhead()
		}
	}
	frame, due := ch.AppendPacket(dst, now, path)
	return frame, sources[1].bucket, due
}

// active says whether a channel may have anything to send. Most have nothing on
// most ticks, and asking them would bring them into the cache.
func (c *Conn) active(ch *channel.Channel) *bool {
	if ch == c.own {
		return &c.ownActive
	}
	return &c.mailActive
}

func (c *Conn) channelPath(ch *channel.Channel) channel.Path {
	rate := c.pacer.budget.Rate()
	path := channel.Path{
		// On a thin link a full packet would hold a snapshot or an input up for long.
		MaxPacket: min(c.sizer.Limit()-secure.MaxOverhead-1, max(1, int(rate/16))),
		Window:    c.pacer.link.Window(),
		Sent:      c.sentBytes,
	}
	ackGap := usualAckGap
	if c.pacer.link.Narrow() {
		path.MaxPacket = min(path.MaxPacket, max(1, int(rate/48)))
		ackGap = narrowAckGap
	}
	if ping := c.Ping(); !ping.Empty() {
		path.Ping = max(ping.Mean(), time.Microsecond)
		path.Spread = ping.Spread()
	}
	if ch == c.own {
		// Its acks wait for the peer's play packets.
		path.Spread += c.peerGap / 2
		path.Window += int(rate * c.peerGap.Seconds())
	} else {
		path.AckGap = ackGap
		// The window is for the whole path, and play packets take their part of it.
		path.Window -= min(int(min(c.session.Sent(secure.Play)-c.acks.acked, sentLog))*c.pacer.play.size, path.Window/2)
	}
	return path
}

// probe shrinks the packets if large ones vanish, and tries larger ones again.
func (c *Conn) probe(now clock.Instant) {
	wait := c.Ping().Last() + 4*c.Ping().Spread() + c.peerGap
	if size := c.sizer.Check(now, wait, c.MaySend() && c.has(pace.Protocol)); size != 0 {
		frame := append(c.out.body[:0], frameProbe)[:size-c.session.Overhead(secure.Control, 0)]
		clear(frame[1:])
		c.sendControl(now, c.path, frame, pace.Protocol)
	}
}
