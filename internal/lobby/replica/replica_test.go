package replica_test

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/lobby/directory"
	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/lobby/replica"
	"github.com/tickahead/tickahead/internal/lobby/store"
)

// distant is a store a round trip away, whose commits can be lost.
type distant struct {
	store.Store
	roundTrip    time.Duration
	losesCommits atomic.Bool
}

func (d *distant) Read(after string) (store.Page, error) {
	time.Sleep(d.roundTrip)
	return d.Store.Read(after)
}

func (d *distant) Commit(entry []byte) (string, error) {
	time.Sleep(d.roundTrip)
	if d.losesCommits.Load() {
		return "", errors.New("the connection is reset")
	}
	return d.Store.Commit(entry)
}

func run(t *testing.T, s store.Store, homes ...*directory.Server) *replica.Replica {
	r := replica.New(s, directory.Config{NewID: rand.Text, Invite: func(_, room string) string { return room }}, slog.New(slog.DiscardHandler), homes...)
	go r.Run(t.Context())
	return r
}

func announce(t *testing.T, r *replica.Replica, places int) {
	beat := message.Heartbeat{Description: message.Description{ID: "s", Game: "g"}, TimeMs: time.Now().UnixMilli(), Rooms: []message.Room{{MaxPlayers: places}}}
	err := r.Write(func(d *directory.Directory, now clock.Instant) error {
		return d.Announce(now, directory.Server{Heartbeat: beat})
	})
	if err != nil {
		t.Fatal(err)
	}
}

func join(d *directory.Directory, now clock.Instant) error {
	_, err := d.Join(now, &message.Join{}, "")
	return err
}

func TestLobbiesNearAndFarGiveEachPlaceOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := store.NewMemory(directory.FactLife)
		announce(t, run(t, log.Open()), 1000)
		var seated [3]atomic.Int32
		var clients sync.WaitGroup
		for i, roundTrip := range []time.Duration{100 * time.Microsecond, time.Millisecond, 10 * time.Millisecond} {
			r := run(t, &distant{Store: log.Open(), roundTrip: roundTrip})
			for range 10 {
				clients.Go(func() {
					err := r.Write(join)
					for ; err == nil; err = r.Write(join) {
						seated[i].Add(1)
					}
					if failure, ok := errors.AsType[*message.Error](err); !ok || failure.Code != message.Full {
						t.Errorf("the lobby that is %v away has stopped with %v", roundTrip, err)
					}
				})
			}
		}
		clients.Wait()
		// Their shares depend on which goroutine runs first, but none may be shut out.
		if a, b := seated[0].Load(), seated[1].Load(); a+b+seated[2].Load() != 1000 || min(a, b, seated[2].Load()) == 0 {
			t.Errorf("the lobbies have given %d, %d and %d seats", a, b, seated[2].Load())
		}
	})
}

func TestASeatWhoseCommitIsLostIsNotGivenOrHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &distant{Store: store.NewMemory(directory.FactLife).Open()}
		r := run(t, s)
		announce(t, r, 1)
		s.losesCommits.Store(true)
		if err := r.Write(join); !errors.Is(err, replica.ErrStore) {
			t.Fatalf("the join gives %v", err)
		}
		s.losesCommits.Store(false)
		if err := r.Write(join); err != nil {
			t.Errorf("the only place is lost: %v", err)
		}
	})
}

func TestALostCommitDoesNotFreeTheNamesOfAServerThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &distant{Store: store.NewMemory(directory.FactLife).Open()}
		home := directory.NewHome(message.Description{ID: "home"}, map[string]int64{"town": 1}, clock.Instant(time.Now().UnixNano()))
		r := run(t, s, home)
		announce(t, r, 1)
		s.losesCommits.Store(true)
		if err := r.Write(join); !errors.Is(err, replica.ErrStore) {
			t.Fatalf("the join gives %v", err)
		}
		s.losesCommits.Store(false)
		err := r.Write(func(d *directory.Directory, now clock.Instant) error {
			_, err := d.Join(now, &message.Join{Room: new("town")}, "")
			return err
		})
		if err == nil || !strings.Contains(err.Error(), "is down") {
			t.Errorf("a join for its room gives %v", err)
		}
	})
}

func TestALobbyThatDiesWithTheLockOnlyDelaysTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := store.NewMemory(directory.FactLife)
		r := run(t, log.Open())
		announce(t, r, 1)
		_, _ = log.Open().Lock()
		if err := r.Write(join); err != nil {
			t.Error(err)
		}
	})
}

func TestCallsWaitUpToTheirLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := run(t, &distant{Store: store.NewMemory(directory.FactLife).Open(), roundTrip: time.Second})
		nothing := func(*directory.Directory, clock.Instant) error { return nil }
		var served atomic.Int32
		var calls sync.WaitGroup
		for i := range 1 + replica.MaxWaiting {
			calls.Go(func() {
				if r.Read(nothing) == nil {
					served.Add(1)
				}
			})
			if i == 0 {
				synctest.Wait() // its turn has begun
			}
		}
		synctest.Wait()
		err := r.Read(nothing)
		calls.Wait()
		if !errors.Is(err, replica.ErrBusy) || served.Load() != 1+replica.MaxWaiting {
			t.Errorf("%d are served, and one more gives %v", served.Load(), err)
		}
	})
}
