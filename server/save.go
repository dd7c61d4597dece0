package server

import (
	"errors"
	"fmt"
	"io"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/sim/record"
)

// Save writes the room as it is now, for [RoomConfig.Restore]: its world, tick and seeds, its
// players with their tickets, its bots, and the commands that wait for the next tick. The room
// pauses only while its world is copied. The ticks so far become final, so a tardy input for
// one of them is late.
//
// The room goes on, and so do its handlers, which a restore cannot undo. To keep the two in
// step use [Config.Persist], or call Save once the room has been suspended and is Done.
func (d *roomDriver) Save(to io.Writer) error {
	save := d.copyRoom()
	if save == nil {
		return failure(errors.Join(errors.New("the room is not saved"), *d.fault.Load()))
	}
	save.Name = d.connections.Name()
	save.Birth = d.birth
	return failure(save.Write(to))
}

func (d *roomDriver) copyRoom() *record.Save {
	d.lock.Lock()
	defer d.lock.Unlock()
	if !d.settle() {
		return nil
	}
	return d.connections.Room.Copy()
}

// settle makes the ticks so far final, unless the step panics. It is called under the lock.
func (d *roomDriver) settle() (settled bool) {
	defer d.flush()
	settled = d.guard(d.connections.Room.Settle)
	if !settled {
		d.connections.Fail(d.now())
	}
	return settled
}

// Suspend ends the room with its players in it, for a Save once it is Done. No leave is
// stepped, and the clients are told to come back. It does not wait for that.
func (d *roomDriver) Suspend() { d.askToClose(gate.Restarting) }

// readRestore reads the Restore of a config, if it has one.
func readRestore(from io.Reader) (*record.SaveFile, error) {
	if from == nil {
		return nil, nil
	}
	file, err := record.ReadSave(from)
	if err != nil {
		return nil, fmt.Errorf("the config's Restore: %w", err)
	}
	return file, nil
}
