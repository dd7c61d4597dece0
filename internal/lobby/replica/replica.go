// Package replica keeps a lobby's directory in step with the others', through a store.
package replica

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/lobby/store"
)

const (
	// MaxWaiting bounds the calls that wait for a turn. More are refused at once.
	MaxWaiting = 8000
	// maxTurn bounds the calls of one turn, and so how long the lock is held.
	maxTurn = 512
	// lockPatience outlasts the lease of a lobby that has died.
	lockPatience = store.Lease + time.Second
	lockPoll     = time.Millisecond
	// A replica that has not read for this long catches up before it locks, so as not to keep others waiting.
	staleAfter = time.Second
)

// The errors of Read and Write, other than a Func's own.
var (
	ErrStore   = message.Unavailable.Errorf("the lobby cannot reach its store; matches go on, so try again shortly")
	ErrBusy    = message.Unavailable.Errorf("the lobby is busy; try again shortly")
	ErrStopped = message.Unavailable.Errorf("the lobby is stopping; try again")
)

// Func uses the directory, which it must not keep. It runs on the replica's goroutine, so it must be quick.
type Func func(d *directory.Directory, now clock.Instant) error

type call struct {
	run    Func
	writes bool
	err    error
	done   chan struct{}
}

// Replica owns a directory. Any goroutine calls Read or Write, and Run's serves those calls in turns.
//
// A turn takes all the calls that wait. If any is a Write it locks the store. It applies the other
// lobbies' facts, runs the writes, commits their facts as one entry, and runs the reads. So each
// decision is made on all earlier ones, and the store's round trips are shared by a whole turn.
type Replica struct {
	store   store.Store
	config  directory.Config
	logger  *slog.Logger
	calls   chan *call
	stopped chan struct{}
	watchers

	// These belong to Run.
	directory *directory.Directory
	cursor    string
	readAt    time.Time
	failing   bool
}

// New returns a replica that serves no call until Run. Its directory starts with those homes.
func New(s store.Store, config directory.Config, logger *slog.Logger, homes ...*directory.Server) *Replica {
	return &Replica{
		store: s, config: config, logger: logger, directory: directory.New(config, homes...),
		calls: make(chan *call, MaxWaiting), stopped: make(chan struct{}),
	}
}

// Read runs a function that makes no facts, on a directory that has all that were committed before the call.
func (r *Replica) Read(run Func) error { return r.do(&call{run: run}) }

// Write runs a function that decides, and returns once its facts are in the store.
func (r *Replica) Write(run Func) error { return r.do(&call{run: run, writes: true}) }

func (r *Replica) do(c *call) error {
	c.done = make(chan struct{})
	select {
	case <-r.stopped:
		return ErrStopped
	case r.calls <- c:
	default:
		return ErrBusy
	}
	select {
	case <-c.done:
	case <-r.stopped:
	}
	select {
	case <-c.done: // a call that ran just before the stop has still run
		return c.err
	default:
		return ErrStopped
	}
}

// Run serves calls until ctx ends, and then closes the store.
func (r *Replica) Run(ctx context.Context) {
	defer r.wakeAll()
	defer close(r.stopped)
	defer func() { _ = r.store.Close() }() // all that it was given has been committed
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-r.calls:
			r.serve(r.takeWaiting([]*call{first}, maxTurn))
		}
	}
}

// LastHomes waits for Run to return, and gives the directory's Homes as it left them.
func (r *Replica) LastHomes() []*directory.Server {
	<-r.stopped
	return r.directory.Homes()
}

func (r *Replica) takeWaiting(calls []*call, limit int) []*call {
	for len(calls) < limit && len(r.calls) > 0 {
		calls = append(calls, <-r.calls)
	}
	return calls
}

func (r *Replica) serve(calls []*call) {
	err := r.turn(calls)
	r.logChange(err)
	if err != nil {
		// Those who came during the failure fail with it, rather than each wait for a timeout of its own.
		calls = r.takeWaiting(calls, maxTurn+MaxWaiting)
		r.wakeAll()
	}
	for _, c := range calls {
		if err != nil {
			c.err = ErrStore
		}
		close(c.done)
	}
	r.wake(r.directory.TakeSettled())
}

func (r *Replica) logChange(err error) {
	if err != nil && !r.failing {
		r.logger.Error("the lobby has lost its store, and refuses requests until it is back", "error", err)
	} else if err == nil && r.failing {
		r.logger.Warn("the lobby has its store again")
	}
	r.failing = err != nil
}

func (r *Replica) turn(calls []*call) error {
	var reads, writes []*call
	for _, c := range calls {
		if c.writes {
			writes = append(writes, c)
		} else {
			reads = append(reads, c)
		}
	}
	if len(writes) == 0 || time.Since(r.readAt) > staleAfter {
		if err := r.catchUp(); err != nil {
			return err
		}
	}
	if len(writes) > 0 {
		if err := r.decide(writes); err != nil {
			return err
		}
	}
	r.runAll(reads)
	return nil
}

func (r *Replica) runAll(calls []*call) {
	now := clock.Instant(time.Now().UnixNano())
	r.directory.Advance(now)
	for _, c := range calls {
		c.err = c.run(r.directory, now)
	}
}

func (r *Replica) decide(writes []*call) error {
	if err := r.lock(); err != nil {
		return err
	}
	if err := r.catchUp(); err != nil {
		return err
	}
	r.runAll(writes)
	err := r.commit(r.directory.TakeFacts())
	if err != nil {
		// The directory has facts that the log may lack, so it is made again from the log.
		// The log may have been lost too, and no heartbeat would bring back a home that is down.
		r.directory = directory.New(r.config, r.directory.Homes()...)
		r.cursor = ""
		r.readAt = time.Time{}
	}
	return err
}

func (r *Replica) lock() error {
	for start := time.Now(); time.Since(start) < lockPatience; time.Sleep(lockPoll) {
		if locked, err := r.store.Lock(); locked || err != nil {
			return err
		}
	}
	return errors.New("other lobbies have kept the store's lock for too long")
}

func (r *Replica) commit(facts []directory.Fact) error {
	if len(facts) == 0 {
		_, err := r.store.Commit(nil)
		return err
	}
	entry, err := json.Marshal(facts)
	if err != nil {
		return err
	}
	r.cursor, err = r.store.Commit(entry)
	return err
}

func (r *Replica) catchUp() error {
	for more := true; more; {
		page, err := r.store.Read(r.cursor)
		if err != nil {
			return err
		}
		for _, entry := range page.Entries {
			r.apply(entry)
		}
		r.cursor = page.Cursor
		more = page.More
	}
	r.readAt = time.Now()
	return nil
}

// apply skips an entry that it cannot read. The state is soft, so that does less harm than stopping at it.
func (r *Replica) apply(entry []byte) {
	var facts []directory.Fact
	if err := json.Unmarshal(entry, &facts); err != nil {
		r.logger.Error("the store has an entry that this lobby cannot read", "error", fmt.Sprintf("%.200s", err))
		return
	}
	for _, fact := range facts {
		r.directory.Apply(fact)
	}
}
