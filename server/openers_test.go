package server_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
	"github.com/tickahead/tickahead/token"
)

// street is a PacketConn in memory, whose clients have addresses of their own.
type street struct {
	net.PacketConn
	up     chan letter
	closed chan struct{}
	mu     sync.Mutex
	houses map[string]*house
}

type letter struct {
	from   net.Addr
	packet []byte
}

func (s *street) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case l := <-s.up:
		return copy(buffer, l.packet), l.from, nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *street) WriteTo(packet []byte, to net.Addr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.houses[to.String()].down <- append([]byte(nil), packet...):
	default:
	}
	return len(packet), nil
}

func (s *street) Close() error {
	close(s.closed)
	return nil
}

// house is one client's end of a street.
type house struct {
	street *street
	addr   net.Addr
	down   chan []byte
	closed chan struct{}
	once   sync.Once
}

func (s *street) connect(host byte) io.ReadWriteCloser {
	s.mu.Lock()
	defer s.mu.Unlock()
	addr := &net.UDPAddr{IP: net.IPv4(192, 0, 2, host), Port: 1 + len(s.houses)}
	h := &house{street: s, addr: addr, down: make(chan []byte, 64), closed: make(chan struct{})}
	s.houses[addr.String()] = h
	return h
}

func (h *house) Read(buffer []byte) (int, error) {
	select {
	case packet := <-h.down:
		return copy(buffer, packet), nil
	case <-h.closed:
		return 0, net.ErrClosed
	}
}

func (h *house) Write(packet []byte) (int, error) {
	select {
	case h.street.up <- letter{h.addr, append([]byte(nil), packet...)}:
	default:
	}
	return len(packet), nil
}

func (h *house) Close() error {
	h.once.Do(func() { close(h.closed) })
	return nil
}

// village is a server that persists, and whose joins open rooms that soon sleep.
type village struct {
	*bubble
	street *street
}

func inVillage(t *testing.T, config server.Config, play func(village)) {
	config.Addr = server.NoSocket
	config.Persist = true
	config.Logger = new(testkit.Log).Logger()
	config.NewRoom = func(_ context.Context, name string) (server.RoomConfig, error) {
		if name == "forbidden" {
			return server.RoomConfig{}, server.Refusal("not that one")
		}
		return server.RoomConfig{CloseWhenEmpty: 200 * time.Millisecond}, nil
	}
	synctest.Test(t, func(t *testing.T) {
		s := &street{up: make(chan letter, 64), closed: make(chan struct{}), houses: map[string]*house{}}
		config.Conns = []net.PacketConn{s}
		srv, err := server.Listen(goldGame(), config)
		succeed(t, err)
		go func() { _ = srv.Run(context.Background()) }()
		defer func() { succeed(t, srv.Close()) }()
		synctest.Wait()
		play(village{&bubble{Server: srv, t: t}, s})
	})
}

// visit joins a room from that host, and returns once the room sleeps.
func (w village) visit(host byte, config client.Config) error {
	c, err := client.Attach(w.t.Context(), goldGame(), w.street.connect(host), config)
	if err != nil {
		return err
	}
	room := w.Room(config.Room)
	_ = c.Close()
	<-room.Done()
	return nil
}

// hoard makes up names until it is refused, and returns how many rooms that has left.
func (w village) hoard(host byte, cause string) (rooms int) {
	w.t.Helper()
	for ; rooms < 100; rooms++ {
		if err := w.visit(host, client.Config{Room: fmt.Sprint(host, "-", rooms)}); err != nil {
			wantEnding(w.t, err, stats.ServerFull, cause)
			break
		}
	}
	return rooms
}

const pastShare = "saved rooms for this address"

func TestOneAddressKeepsOnlyItsShareOfTheSavedRooms(t *testing.T) {
	config := server.Config{State: t.TempDir(), MaxSleepingRooms: 18*32 + 17}
	inVillage(t, config, func(w village) {
		// Neither a room that is refused nor one of quick play is counted.
		wantEnding(w.t, w.visit(1, client.Config{Room: "forbidden"}), stats.Unauthorized, "not that one")
		if rooms := w.hoard(1, pastShare); rooms != 18 {
			t.Errorf("one address has made %d rooms", rooms)
		}
		succeed(w.t, w.visit(1, client.Config{Room: "quick-1"}))
		succeed(w.t, w.visit(2, client.Config{Room: "another's"}))
		succeed(w.t, w.visit(3, client.Config{Room: "a third's"}))
		succeed(w.t, w.visit(1, client.Config{Room: "another's"}))
		succeed(w.t, w.visit(2, client.Config{Room: "1-0"}))
		w.open("1-1", goldGame()) // it is open as the server stops
	})
	inVillage(t, config, func(w village) {
		// With 19 asleep that do not make way, the share is down to 17, so two must go before one can come.
		for _, name := range []string{"1-0", "1-2"} {
			wantEnding(w.t, w.visit(1, client.Config{Room: "new"}), stats.ServerFull, pastShare)
			succeed(w.t, w.DiscardRoom(name))
		}
		succeed(w.t, w.visit(1, client.Config{Room: "new"}))
		if asleep := len(w.SleepingRooms()); asleep < 18 {
			t.Errorf("only %d rooms are left", asleep)
		}
	})
}

func TestASmallServerHasSixteenSavedRoomsForAnAddress(t *testing.T) {
	inVillage(t, server.Config{State: t.TempDir(), MaxSleepingRooms: 18}, func(w village) {
		if rooms := w.hoard(1, pastShare); rooms != 16 {
			t.Errorf("one address has made %d rooms", rooms)
		}
		room := w.open("1-0", goldGame())
		wantEnding(w.t, w.visit(1, client.Config{Room: "new"}), stats.ServerFull, pastShare)
		succeed(w.t, room.Close(""))
		<-room.Done()
		succeed(w.t, w.visit(1, client.Config{Room: "new"}))
		if rooms := w.hoard(2, "as many saved rooms as it can"); rooms != 2 {
			t.Errorf("the next address has made %d rooms", rooms)
		}
	})
}

func TestARoomThatASignedTokenNamesTakesNoShare(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	succeed(t, err)
	inVillage(t, server.Config{State: t.TempDir(), MaxSleepingRooms: 18, TokenKey: public, ID: "a"}, func(w village) {
		for i := range 17 {
			name := fmt.Sprint(i)
			signed, err := token.Issue(private, token.Claims{Server: "a", Account: name, Room: name, Expires: time.Now().Add(time.Minute)})
			succeed(w.t, errors.Join(err, w.visit(1, client.Config{Room: name, Token: signed})))
		}
	})
}

func TestASavedRoomKeepsItsAgeUntilItIsDiscarded(t *testing.T) {
	config := server.Config{State: t.TempDir()}
	var first time.Time
	wantAge := func(w village, want time.Time) {
		t.Helper()
		found := false
		for _, room := range gate.SavedRooms(w.Server) {
			found = found || room.Name == "cellar"
			if room.Name == "cellar" && !room.Started.Equal(want) {
				t.Errorf("it was started at %v, want %v", room.Started, want)
			}
		}
		if !found {
			t.Errorf("it is not among %v", gate.SavedRooms(w.Server))
		}
	}
	inVillage(t, config, func(w village) {
		time.Sleep(time.Second)
		first = time.Now()
		succeed(w.t, w.visit(1, client.Config{Room: "cellar"}))
		succeed(w.t, w.visit(2, client.Config{Room: "cellar"}))
		wantAge(w, first)
	})
	inVillage(t, config, func(w village) {
		wantAge(w, first)
		room := w.open("cellar", goldGame())
		wantAge(w, first)
		var file strings.Builder
		succeed(w.t, errors.Join(room.Save(&file), room.Close("")))
		<-room.Done()
		_, err := w.OpenRoom("cellar", server.RoomConfig{Restore: strings.NewReader(file.String())})
		succeed(w.t, err)
		wantAge(w, time.Now())
	})
}

func TestSleepersThatMakeWayLowerNobodysShare(t *testing.T) {
	inVillage(t, server.Config{State: t.TempDir(), MaxSleepingRooms: 17*32 + 16}, func(w village) {
		succeed(w.t, w.visit(2, client.Config{Room: "quick-1"}))
		succeed(w.t, w.visit(2, client.Config{Room: "quick-2"}))
		succeed(w.t, w.DiscardRoom("quick-2"))
		if rooms := w.hoard(1, pastShare); rooms != 17 {
			t.Errorf("one address has made %d rooms", rooms)
		}
	})
}
