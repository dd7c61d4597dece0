package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"reflect"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/sdk/flat"
	"github.com/tickahead/tickahead/overlay"
	"github.com/tickahead/tickahead/stats"
)

// maxOverlaySide bounds the overlay's picture.
const maxOverlaySide = 4096

var (
	errJoining = errors.New("the client has not joined yet")
	errLeft    = &client.Error{End: stats.Left, Reason: "the client was closed"}
)

// session is one client.
//
// Its first call is Dial, which returns at once and joins on a goroutine of its own. wait
// returns once that is settled, and leave ends either the join or the connection. A call
// holds mu, so calls may come from any thread. Nothing waits while it holds mu, since
// a page's call cannot wait at all.
type session struct {
	game   *Game
	ctx    context.Context
	cancel context.CancelCauseFunc
	joins  sync.WaitGroup

	mu sync.Mutex
	// failure says why connection is nil.
	connection connection
	failure    error
	dialled    bool
	freed      bool
	servers    []ClientServer

	keys   flat.Keys
	reader flat.Reader
	// slots has one for each call, once that has been made.
	slots []*slot
	// updated is here so that it is not allocated for each frame.
	updated client.Frame
	frame   frame
	// input is the last that Update has accepted.
	input   unsafe.Pointer
	overlay overlay.Overlay
	picture image.RGBA
}

// slot is the memory of one call. Its result is pinned, since C keeps a pointer to it.
type slot struct {
	arguments []unsafe.Pointer
	writer    flat.Writer
	pinner    runtime.Pinner
}

func newSession(g *Game) *session {
	s := &session{game: g, failure: errJoining, slots: make([]*slot, len(g.Calls)), input: reflect.New(g.Input.GoType()).UnsafePointer()}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.reader.Keys = &s.keys
	return s
}

// call returns the address of the result, which is valid until the next such call. There may
// be one beside an error.
func (s *session) call(index int, memory flat.Memory, arguments uint64) (unsafe.Pointer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.freed:
		return nil, errBadHandle
	case index < 0 || index >= len(s.game.Calls):
		return nil, fmt.Errorf("there is no call %d", index)
	}
	call := &s.game.Calls[index]
	if s.connection == nil && !call.offline {
		return nil, cmp.Or(s.failure, errBrowsing)
	}
	slot := s.slot(index)
	if len(slot.arguments) > 0 {
		if err := s.reader.Read(call.Parameters, memory, arguments, unsafe.Pointer(&slot.arguments[0])); err != nil {
			return nil, err
		}
	}
	result, err := call.run(s, slot.arguments)
	if result == nil {
		return nil, err
	}
	slot.pinner.Unpin()
	slot.writer.Write(call.Result, result)
	address := slot.writer.Locate()
	slot.pinner.Pin(address)
	return address, err
}

func (s *session) slot(index int) *slot {
	if s.slots[index] == nil {
		s.slots[index] = &slot{arguments: make([]unsafe.Pointer, len(s.game.Calls[index].Parameters.Fields)), writer: flat.Writer{Keys: &s.keys}}
	}
	return s.slots[index]
}

func (s *session) dial(arguments []unsafe.Pointer) (unsafe.Pointer, error) {
	if s.dialled {
		return nil, errors.New("the client has been dialled already")
	}
	address := *(*string)(arguments[0])
	options := (*ClientOptions)(arguments[1])
	browses := options.Browse
	config, err := s.game.config(options)
	if err != nil {
		return nil, err
	}
	s.dialled = true
	s.joins.Go(func() {
		joined, err := s.join(address, config, browses)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failure = err
		if err == nil {
			s.connection = joined
		}
	})
	return nil, nil
}

func (s *session) join(address string, config client.Config, browses bool) (_ connection, err error) {
	defer catch(&err)
	if browses {
		return nil, s.browse(address, config)
	}
	return s.game.dial(s.ctx, address, config)
}

// wait returns how the join went.
func (s *session) wait() (connection, error) {
	s.joins.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connection, s.failure
}

// leave is Client.Close. The session still answers calls, as a closed client does.
func (s *session) leave() error {
	s.cancel(errLeft)
	joined, _ := s.wait()
	if joined == nil {
		return nil
	}
	return joined.Close()
}

// free ends the life of every result.
func (s *session) free() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.freed = true
	for _, slot := range s.slots {
		if slot != nil {
			slot.pinner.Unpin()
		}
	}
}

// update copies its input, since the next is read over it, and may be refused half way.
func (s *session) update(arguments []unsafe.Pointer) (unsafe.Pointer, error) {
	t := s.game.Input.GoType()
	reflect.NewAt(t, s.input).Elem().Set(reflect.NewAt(t, arguments[0]).Elem())
	return s.advance()
}

// idle is an update by a player who is away. It has the input that the server gives a silent one.
func (s *session) idle([]unsafe.Pointer) (unsafe.Pointer, error) {
	keepOnlyHeld(s.game.Input.GoType(), s.input)
	return s.advance()
}

func keepOnlyHeld(t reflect.Type, value unsafe.Pointer) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if !flat.HasTag(f, "hold") {
				keepOnlyHeld(f.Type, unsafe.Add(value, f.Offset))
			}
		}
	case reflect.Array:
		for i := range t.Len() {
			keepOnlyHeld(t.Elem(), unsafe.Add(value, uintptr(i)*t.Elem().Size()))
		}
	default:
		reflect.NewAt(t, value).Elem().SetZero()
	}
}

func (s *session) advance() (_ unsafe.Pointer, err error) {
	updated := &s.updated
	*updated, err = s.connection.update(s.input)
	s.keys.Age()
	f := s.startFrame()
	f.Tick = int(updated.Tick)
	f.Complete = updated.Complete
	f.Reconnecting = updated.Reconnecting
	f.Reconnected = updated.Reconnected
	f.Restarted = updated.Restarted
	for _, parcel := range updated.Unconfirmed {
		f.Unconfirmed = append(f.Unconfirmed, parcel.Name())
	}
	s.game.addEvents(f, &updated.Events)
	s.game.addMessages(f, &updated.Messages)
	if err == nil {
		f.UntilTickMs = milliseconds(max(time.Until(updated.NextTick), 0))
	} else {
		failure := classify(err)
		f.End = failure.end
		f.Reason = failure.text
	}
	return unsafe.Pointer(f), err
}

// peek gives a frame with no tick and no events, for the world before the first update.
func (s *session) peek([]unsafe.Pointer) (unsafe.Pointer, error) {
	return unsafe.Pointer(s.startFrame()), nil
}

func (s *session) startFrame() *frame {
	resetFrame(&s.frame, s.connection.view())
	s.frame.Player = uint32(s.connection.Player())
	return &s.frame
}

func (s *session) confirmed([]unsafe.Pointer) (unsafe.Pointer, error) {
	return s.connection.confirmed(), nil
}

func (s *session) send(arguments []unsafe.Pointer) (unsafe.Pointer, error) {
	parcel := (*ClientParcel)(arguments[0])
	defer func() { *parcel = ClientParcel{} }() // it may be large
	return nil, s.connection.Send(s.game.parcel(*parcel))
}

func (s *session) drawOverlay(arguments []unsafe.Pointer) (unsafe.Pointer, error) {
	width, height := int(*(*int32)(arguments[0])), int(*(*int32)(arguments[1]))
	if min(width, height) < 1 || max(width, height) > maxOverlaySide {
		return nil, fmt.Errorf("the overlay is %d by %d pixels; each side must be from 1 to %d", width, height, maxOverlaySide)
	}
	if area := image.Rect(0, 0, width, height); area != s.picture.Rect {
		s.picture = *image.NewRGBA(area)
	}
	s.overlay.Draw(&s.picture, s.connection)
	return unsafe.Pointer(&s.picture.Pix), nil
}
