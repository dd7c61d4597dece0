package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

const maxSaveBytes = preambleBytes + 3*headBytes + maxHeaderBytes + 2*maxBlockBytes

// SaveFile is a save that has been read whole and checked, in the layout of the build that wrote it.
type SaveFile struct {
	Header Header
	Affairs
	world *state.Frame
}

// saveError is an error of the format, in the words of a save.
type saveError struct{ error }

func (e saveError) Unwrap() error { return e.error }

func (e saveError) Error() string {
	return strings.NewReplacer("the recording", "the save", "Tickahead recording", "Tickahead save").Replace(e.error.Error())
}

// ReadSave reads a save. Unlike a recording, one that is cut short is of no use.
func ReadSave(from io.Reader) (*SaveFile, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxSaveBytes+1))
	if err != nil {
		return nil, err
	}
	s, err := parseSave(data)
	if err != nil {
		return nil, saveError{err}
	}
	return s, nil
}

// HeaderOfSave returns a save's header. It does not read or check the world.
func HeaderOfSave(from io.ReadSeeker) (Header, error) {
	f, err := Open(from)
	if err != nil {
		return Header{}, saveError{err}
	}
	return f.Header, nil
}

func parseSave(data []byte) (*SaveFile, error) {
	f, err := Open(bytes.NewReader(data))
	switch {
	case err != nil:
		return nil, err
	case f.last.kind == EndBlock || f.Ticks != f.Header.FirstTick:
		return nil, errors.New("this is a recording, and not a saved room")
	case errors.Is(f.Flaw, ErrCutShort):
		return nil, fmt.Errorf("%w, after %d bytes", ErrCutShort, len(data))
	case f.Flaw != nil:
		return nil, f.Flaw
	}
	s := &SaveFile{Header: f.Header}
	cursor := f.From(f.Keyframes[0])
	if _, err := cursor.Next(); err != nil {
		return nil, err
	}
	s.world, err = cursor.Worlds(nil)
	if err != nil {
		return nil, err
	}
	affairs, err := f.content(&f.last)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(affairs, &s.Affairs) != nil || !s.playersAreSound() || !s.rowsAreSound() {
		return nil, f.last.damage("does not describe a room")
	}
	return s, nil
}

func (s *SaveFile) playersAreSound() bool {
	var last Player
	accounts := map[string]bool{}
	twice := func(account string) bool {
		seen := accounts[account]
		accounts[account] = account != ""
		return seen
	}
	for _, p := range s.Players {
		if p.ID <= last.ID || p.ID > s.LastPlayer || twice(p.Account) {
			return false
		}
		if width := s.Header.Input.Width; p.Bot != nil && (len(p.Bot.Controls) != width || p.Bot.Input != nil && len(p.Bot.Input) != width) {
			return false
		}
		last = p
	}
	return len(s.Players) <= maxPlayers && !slices.ContainsFunc(s.Events, func(e Event) bool { return twice(e.Leaver) })
}

func (s *SaveFile) rowsAreSound() bool {
	fits := func(kinds []Row, kind int, row []int32) bool {
		return kind >= 0 && kind < len(kinds) && len(row) == kinds[kind].Width
	}
	// The next tick's spawns must get new IDs. An edit gives its own that tick.
	unborn := func(id ident.ID) bool { return id.Birth < 0 || id.Birth > s.Header.FirstTick+1 }
	return !slices.ContainsFunc(s.Commands, func(c Command) bool { return !fits(s.Header.Commands, c.Kind, c.Row) }) &&
		!slices.ContainsFunc(s.Events, func(e Event) bool { return e.Leaver == "" && !fits(s.Header.Events, e.Kind, e.Row) }) &&
		!slices.ContainsFunc(s.world.Tables, func(rows state.Rows) bool { return slices.ContainsFunc(rows.IDs, unborn) })
}

// DropWorld leaves only the events, for a room that starts afresh.
func (s *SaveFile) DropWorld() {
	s.world = nil
	s.Header.Birth = Birth{}
	s.Affairs = Affairs{Events: s.Events, EventsBefore: s.EventsBefore}
}

// Load fits the save to a game, which may be a later build, of any version and tick rate.
func (s *SaveFile) Load(game *bind.Game, changes Changes) (*Save, error) {
	h := &s.Header
	save := &Save{Game: game, Name: h.Room, Match: h.Match(), MaxPlayers: h.MaxPlayers, Tick: h.FirstTick, Affairs: s.Affairs}
	save.Match.TickLength = game.TickLength
	if save.Tick > ident.Tick(clock.MaxGameTime/game.TickLength) {
		return nil, fmt.Errorf("the save is of tick %d, which is too late for this game's tick rate", save.Tick)
	}
	m, err := h.MapTo(game, changes)
	if err == nil && s.world != nil {
		save.World = state.NewFrame(game.Schema)
		err = m.World(save.World, s.world)
	}
	if err == nil {
		save.Players = s.loadPlayers(m)
		save.Commands, err = s.loadCommands(game, m)
	}
	if err == nil {
		save.Events, err = s.loadEvents(game, m)
	}
	if err != nil {
		return nil, saveError{err}
	}
	return save, nil
}

// loadPlayers leaves a bot no input if its own does not fit the game. It makes another in the next tick.
func (s *SaveFile) loadPlayers(m *Mapping) []Player {
	load := func(stored []int32) []int32 {
		if stored == nil {
			return nil
		}
		row, err := m.Input([]int32{}, stored)
		if err != nil {
			return nil
		}
		return row
	}
	players := slices.Clone(s.Players)
	for i, p := range players {
		if p.Bot == nil {
			continue
		}
		players[i].Bot = &Bot{Rand: p.Bot.Rand}
		players[i].Bot.Controls = load(p.Bot.Controls)
		players[i].Bot.Input = load(p.Bot.Input)
	}
	return players
}

func (s *SaveFile) loadCommands(game *bind.Game, m *Mapping) (commands []Command, err error) {
	load := kindLoader(game, m, s.Header.Commands, step.PlayerCommand, step.ServerCommand)
	for _, c := range s.Commands {
		plan, row, err := load(c.Kind, c.Row)
		if err != nil {
			return nil, err
		}
		if !plan.Dropped {
			commands = append(commands, Command{Kind: plan.Kind, Player: c.Player, Row: row})
		}
	}
	return commands, nil
}

func (s *SaveFile) loadEvents(game *bind.Game, m *Mapping) (events []Event, err error) {
	load := kindLoader(game, m, s.Header.Events, step.ServerEvent)
	for _, e := range s.Events {
		if e.Leaver != "" {
			events = append(events, e)
			continue
		}
		plan, row, err := load(e.Kind, e.Row)
		if err != nil {
			return nil, err
		}
		if !plan.Dropped {
			events = append(events, Event{Kind: plan.Kind, Row: row})
		}
	}
	return events, nil
}

// kindLoader plans each kind when its first row comes, so a kind with no row in the save may have changed in any way.
func kindLoader(game *bind.Game, m *Mapping, kinds []Row, roles ...step.Role) func(kind int, stored []int32) (*KindPlan, []int32, error) {
	plans := make([]*KindPlan, len(kinds))
	return func(kind int, stored []int32) (*KindPlan, []int32, error) {
		if plans[kind] == nil {
			plan, err := m.PlanKind(game, &kinds[kind], roles...)
			if err != nil {
				return nil, nil, err
			}
			plans[kind] = &plan
		}
		row, err := plans[kind].Row(stored)
		return plans[kind], row, err
	}
}
