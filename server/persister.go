package server

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/sim/record"
	"github.com/tickahead/tickahead/internal/transport/protocol"
)

const (
	// A save that something waits for comes minSaveGap after the last, and no sooner
	// than saveRest times what that took. So saving takes at most a fifth of the time.
	minSaveGap = 200 * time.Millisecond
	saveRest   = 4
	// saveRetryGap follows a save that has failed.
	saveRetryGap = time.Second
)

// persister keeps one room's save in the state folder, for Config.Persist.
//
// Its goroutine, run, waits until a save is due, has the room copy itself under the lock,
// writes the copy off the lock, and then lets the handlers have the events in it. The room
// calls nudge whenever it may have news. The handlers' goroutine calls noteHandled after each
// event. When the room has closed there is a last save, and once its handlers have finished
// the room calls finish.
type persister struct {
	room   *roomDriver
	folder *saveFolder
	every  time.Duration
	news   chan struct{}
	writer record.SaveWriter

	// counted says that the count of handled events on the disk is this room's, and not an earlier one's.
	counted bool
	// gone says that the save on the disk is of a room that the game has closed.
	gone bool
	// dormant says that it is of a room which has ended with nobody in it, and may be asked for again.
	dormant bool
	// closedOnPurpose says that the game has called Close, if only as the room was closing anyway.
	closedOnPurpose atomic.Bool

	err atomic.Pointer[error] // of the latest save
}

// nudge is called under the room's lock.
func (p *persister) nudge() {
	c := p.room.connections
	if c.Closed() || c.Room.HasSave() || c.Room.WantsSave() {
		select {
		case p.news <- struct{}{}:
		default:
		}
	}
}

// ask calls question under the room's lock.
func (p *persister) ask(question func(*gate.Connections) bool) bool {
	p.room.lock.Lock()
	defer p.room.lock.Unlock()
	return question(p.room.connections)
}

func (p *persister) run() {
	for rest := time.Duration(0); ; {
		p.await(rest)
		save, last := p.copyRoom()
		began := time.Now()
		err := p.write(save)
		rest = max(minSaveGap, saveRest*time.Since(began))
		if err != nil {
			rest = max(rest, saveRetryGap)
		}
		p.report(err)
		p.dormant = last && err == nil && !save.Closed && !save.Suspended && len(save.Players) == 0
		// A room that has closed keeps trying for as long as its server runs.
		givesUp := err != nil && last && p.room.server.isClosed()
		p.release(save, err == nil, givesUp)
		if last && err == nil || givesUp {
			return
		}
		if last {
			time.Sleep(rest)
		}
	}
}

// await returns when a save is due: at the usual time, after rest if the room wants one, or as it closes.
func (p *persister) await(rest time.Duration) {
	usual := time.NewTimer(p.every)
	defer usual.Stop()
	rested := time.NewTimer(rest)
	defer rested.Stop()
	mayHurry := false
	for !p.ask(func(c *gate.Connections) bool {
		return c.Closed() || mayHurry && (c.Room.WantsSave() || p.err.Load() != nil)
	}) {
		select {
		case <-usual.C:
			return
		case <-rested.C:
			mayHurry = true
		case <-p.news:
		}
	}
}

// copyRoom waits for the newest tick to become final. last says that the room has closed.
func (p *persister) copyRoom() (save *record.Save, last bool) {
	begun := false
	for !p.ask(func(c *gate.Connections) bool {
		if !begun {
			c.Room.BeginSave()
			begun = true
		}
		if c.Room.Backlogged() && !c.Closed() {
			p.room.settle() // the tick waits for the handlers, and they for this save
		}
		last = c.Closed()
		if last {
			c.Room.BeginSave()
		}
		save = c.Room.TakeSave()
		return save != nil
	}) {
		<-p.news
	}
	c := p.room.connections
	save.Name = c.Name()
	save.Birth = p.room.birth
	save.Closed = last && p.isFinal(*c.Ending())
	return save, last
}

// isFinal reports whether a room that has ended so is gone for good.
func (p *persister) isFinal(ending protocol.Ending) bool {
	if ending == gate.Emptied {
		return p.closedOnPurpose.Load()
	}
	// A bug in the game's code must not cost the world, so a room that has failed comes back too.
	return ending != gate.Restarting && ending != gate.Failed
}

func (p *persister) write(save *record.Save) error {
	if save.Closed && len(save.Events) == 0 {
		return p.folder.remove(save.Name) // which needs no room on the disk
	}
	if !p.counted {
		if err := p.folder.wake(save.Name); err != nil {
			return err
		}
		if err := p.folder.writeHandled(save.Name, save.EventsBefore, true); err != nil {
			return err
		}
		p.counted = true
	}
	err := p.folder.write(&p.writer, save)
	p.gone = err == nil && save.Closed
	return err
}

// release ends the handlers' wait for a save, if it is on the disk or never will be.
func (p *persister) release(save *record.Save, written, givesUp bool) {
	d := p.room
	d.lock.Lock()
	defer d.lock.Unlock()
	if written {
		d.connections.Room.Saved(save)
	} else if givesUp {
		d.connections.Room.AbandonSave()
	}
	d.runner.changed.Broadcast()
}

// report logs the first of a run of failures, and its end.
func (p *persister) report(err error) {
	if err == nil {
		if p.err.Swap(nil) != nil {
			p.room.logger.Warn("the room is saved again")
		}
		return
	}
	err = fmt.Errorf("the room %q is not saved: %w", p.room.connections.Name(), err)
	if p.err.Swap(&err) == nil {
		p.room.logger.Error("saving failed; play goes on, and the handlers of server events wait", "error", err)
	}
}

// noteHandled records that an event's handlers have returned, so that a restore does not run them again.
func (p *persister) noteHandled() {
	var count uint64
	more := p.ask(func(c *gate.Connections) (more bool) {
		count, more = c.Room.EventsTaken()
		return more
	})
	if err := p.folder.writeHandled(p.room.connections.Name(), count, !more); err != nil {
		p.room.logger.Error("a server event may be handled again after a crash", "error", err)
	}
}

// finish deletes the save of a room that the game has closed, and puts a dormant one to sleep.
// It returns why the last save failed, if it did.
func (p *persister) finish() error {
	c := p.room.connections
	switch {
	case p.gone, p.dormant && p.isFinal(*c.Ending()):
		p.report(p.folder.remove(c.Name()))
	case p.dormant && c.Name() != gate.DefaultRoom:
		sleeper, err := p.folder.putToSleep(c.Name())
		if err == nil {
			sleeper.birth = p.room.birth
			p.room.server.noteAsleep(sleeper)
		}
		p.report(err)
	}
	return p.failure()
}

func (p *persister) failure() error {
	if err := p.err.Load(); err != nil {
		return *err
	}
	return nil
}
