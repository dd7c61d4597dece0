package server

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/core/servercore"
	"github.com/tickahead/tickahead/internal/lobby/seat"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/token"
)

// maxOtherTokenKeys bounds the work for a forged token, which is checked against every key.
const maxOtherTokenKeys = 7

func isNoTokenKey(key ed25519.PublicKey) bool { return len(key) != ed25519.PublicKeySize }

func init() {
	gate.TakeSeats = func(public any, seats *seat.Checker) { public.(*Config).seats = seats }
	gate.AccessOf = func(public any) gate.Access { return public.(*Config).access() }
	gate.SavedRooms = func(public any) []gate.SavedRoom { return public.(*Server).savedForLobby() }
	gate.FromServerConfig = func(public any) (gate.Config, error) {
		config := public.(Config)
		core, err := config.core()
		core.Room = config.RoomConfig().core(config.Name)
		if err == nil {
			core.Room.Restore, err = readRestore(config.Restore)
		}
		return core, err
	}
}

// core returns what the acceptor takes of the config. The default room's part goes
// the way of any other room's: through RoomConfig, and its core.
func (c *Config) core() (gate.Config, error) {
	switch {
	case c.MaxRooms < 0 || c.MaxRooms > gate.MaxRooms:
		return gate.Config{}, fmt.Errorf("MaxRooms is %d; it must be from 1 to %d", c.MaxRooms, gate.MaxRooms)
	case c.TokenKey != nil && (isNoTokenKey(c.TokenKey) || c.ID == ""):
		return gate.Config{}, errors.New("TokenKey must be a public Ed25519 key, and needs the ID by which tokens name this server")
	case len(c.OtherTokenKeys) > maxOtherTokenKeys:
		return gate.Config{}, fmt.Errorf("OtherTokenKeys has %d keys; it can have up to %d", len(c.OtherTokenKeys), maxOtherTokenKeys)
	case len(c.OtherTokenKeys) > 0 && c.TokenKey == nil, slices.ContainsFunc(c.OtherTokenKeys, isNoTokenKey):
		return gate.Config{}, errors.New("OtherTokenKeys must be public Ed25519 keys, and needs a TokenKey")
	}
	core := gate.Config{
		Key: c.Key, Timeout: c.Timeout, Random: rand.Reader,
		Rules: gate.Rules{Password: c.Password, AdmitTimeout: c.AdmitTimeout, JoinsPerMinute: c.JoinsPerMinute, LimitLoopback: c.LimitLoopback, Seats: c.seats},
	}
	if c.TokenKey != nil {
		core.VerifyToken = c.verifyToken
	}
	if c.Admit != nil {
		core.Admit = c.admit
	}
	return core, protocol.CheckName("ID", c.ID)
}

func (c *Config) verifyToken(text string) (account, room string, err error) {
	claims, err := token.VerifyAny(append([]ed25519.PublicKey{c.TokenKey}, c.OtherTokenKeys...), text, c.ID)
	return claims.Account, claims.Room, err
}

func (c *Config) admit(ctx context.Context, r gate.Request) (gate.Admission, error) {
	request := Request{Name: r.Name, Room: r.Room, Token: r.Token, Account: r.Account, Address: r.Address, Reconnect: r.Reconnect}
	if r.Seat != nil {
		request.Seat = &Seat{Team: r.Seat.Team, Mode: r.Seat.Mode}
	}
	admission, err := c.Admit(ctx, request)
	return gate.Admission(admission), refusalOf(err)
}

// core returns the config as package servercore takes it. Game, Record and Restore are left to the driver.
func (c RoomConfig) core(serverName string) servercore.Config {
	return servercore.Config{
		Name: serverName, CloseWhenEmpty: c.CloseWhenEmpty, MaxPlayers: c.MaxPlayers, MaxPlayersPerAddress: c.MaxPlayersPerAddress, Fill: c.Fill,
		RewindWindow: c.RewindWindow, RewindBudget: c.RewindBudget, LagCompensation: c.LagCompensation, ForcedOffset: c.ForcedOffset,
		ReconnectGrace: c.ReconnectGrace, Rates: servercore.Rates(c.Rates), Handlers: servercore.OpenHandlers(c.Handlers), Seed: c.Seed,
	}
}

func settingsOf(s servercore.Settings) Settings {
	return Settings{RewindWindow: s.RewindWindow, ForcedOffset: s.ForcedOffset, Rates: Rates(s.Rates)}
}
