package server

import (
	"cmp"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/servercore"
)

// Settings is the fields of [Config] that can change during play.
type Settings struct {
	RewindWindow time.Duration
	ForcedOffset *time.Duration
	Rates        Rates
}

// Settings returns the room's settings as they are now.
func (m *match) Settings() Settings {
	config := m.settings.Load()
	return Settings{cmp.Or(config.RewindWindow, NoRewind), servercore.CopyOffset(config.ForcedOffset), Rates(config.Rates)}
}

// SetRewindWindow changes [Config.RewindWindow].
func (m *match) SetRewindWindow(window time.Duration) error {
	return m.set(func() error { return m.hall.Room.SetRewindWindow(window) })
}

// SetForcedOffset changes [Config.ForcedOffset], for the clients that are connected too.
func (m *match) SetForcedOffset(offset *time.Duration) error {
	return m.set(func() error { return m.hall.Room.SetForcedOffset(offset) })
}

// ForceOffset fixes one player's margin, as [Config.ForcedOffset] does for all,
// or with nil leaves it to the client again.
func (m *match) ForceOffset(player tickahead.PlayerID, offset *time.Duration) error {
	return m.set(func() error { return m.hall.Room.ForceOffset(ident.Player(player), offset) })
}

// set is act for a change of the settings, which can then be read without the lock.
func (m *match) set(change func() error) error {
	return m.act(func() error {
		defer func() { m.settings.Store(new(m.hall.Room.Config())) }()
		return change()
	})
}
