//go:build js

package main

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/demo/arena"
)

// scene is what the page draws in one frame. Its JSON is all numbers, and is
// written here because encoding/json would add 6% to the download.
type scene struct {
	me              tickahead.PlayerID
	view, confirmed *arena.World
	frame           client.Frame
	tickLength      time.Duration
}

// reloads returns the ticks until each of the player's weapons is ready.
func (s *scene) reloads() [3]uint16 {
	for _, ship := range s.view.Ships.OwnedBy(s.me) {
		return [3]uint16{ship.Reload, ship.LaserReload, ship.MissileReload}
	}
	return [3]uint16{}
}

func (s *scene) appendJSON(b []byte) []byte {
	w, seconds, reloads := s.view, s.tickLength.Seconds(), s.reloads()
	b = fmt.Appendf(b, `{"me":%d,"complete":%t,"round":%d,"secondsLeft":%.2f,"layout":%d,"reloads":[%.2f,%.2f,%.2f]`,
		s.me, s.frame.Complete, w.Round.Number, float64(max(0, w.Round.Ends-s.frame.Tick))*seconds, w.Level.Layout,
		float64(reloads[0])*seconds, float64(reloads[1])*seconds, float64(reloads[2])*seconds)
	leaders := w.Round.Leaders[:]
	if empty := slices.IndexFunc(leaders, func(s arena.Standing) bool { return s.Player == 0 }); empty >= 0 {
		leaders = leaders[:empty]
	}
	b = appendList(b, "leaders", slices.Values(leaders), func(b []byte, s arena.Standing) []byte {
		return fmt.Appendf(b, `"player":%d,"score":%d,"hue":%d`, s.Player, s.Score, s.Hue)
	})
	b = appendList(b, "ships", rows(w.Ships.All()), appendShip)
	b = appendList(b, "ghosts", rows(s.confirmed.Ships.OwnedBy(s.me)), appendShip)
	b = appendList(b, "shots", rows(w.Shots.All()), func(b []byte, s *arena.Shot) []byte { return appendBody(b, s.Owner, s.Point, s.Heading) })
	b = appendList(b, "missiles", rows(w.Missiles.All()), func(b []byte, m *arena.Missile) []byte { return appendBody(b, m.Owner, m.Point, m.Heading) })
	b = appendList(b, "drones", rows(w.Drones.All()), func(b []byte, d *arena.Drone) []byte { return appendPoint(b, d.Point) })
	return append(appendEvents(b, s.frame.Events), '}')
}

func appendEvents(b []byte, events tickahead.Events) []byte {
	b = appendList(b, "explosions", heard(arena.Explosions.In(events)), func(b []byte, e arena.Explosion) []byte {
		return fmt.Appendf(appendPoint(b, e.At), `,"fatal":%t`, e.Fatal)
	})
	b = appendList(b, "beams", heard(arena.Beams.In(events)), func(b []byte, beam arena.Beam) []byte {
		return fmt.Appendf(b, `"from":{%s},"to":{%s}`, appendPoint(nil, beam.From), appendPoint(nil, beam.To))
	})
	return appendList(b, "results", heard(arena.Results.In(events)), func(b []byte, r arena.Result) []byte {
		return fmt.Appendf(b, `"winner":%d,"score":%d`, r.Winner, r.Score)
	})
}

func appendLevel(b []byte, level arena.Level) []byte {
	b = fmt.Appendf(b, `{"cells":%d,"cellSize":%d,"walls":[`, level.Cells, arena.CellSize)
	for row := range int(level.Cells) {
		for column := range int(level.Cells) {
			if level.Wall(column, row) {
				b = fmt.Appendf(b, "[%d,%d],", column, row)
			}
		}
	}
	return append(bytes.TrimSuffix(b, []byte(",")), "]}"...)
}

func appendPoint(b []byte, p arena.Point) []byte { return fmt.Appendf(b, `"x":%g,"y":%g`, p.X, p.Y) }

func appendBody(b []byte, owner tickahead.PlayerID, at arena.Point, heading float32) []byte {
	return fmt.Appendf(appendPoint(b, at), `,"owner":%d,"heading":%g`, owner, heading)
}

func appendShip(b []byte, s *arena.Ship) []byte {
	return fmt.Appendf(appendBody(b, s.Owner, s.Point, s.Heading), `,"vx":%g,"vy":%g,"hue":%d,"health":%d,"score":%d`,
		s.Velocity.X, s.Velocity.Y, s.Hue, s.Health, s.Score)
}

// appendList appends a further key, whose value has an object for each item.
func appendList[T any](b []byte, key string, items iter.Seq[T], appendFields func([]byte, T) []byte) []byte {
	b = fmt.Appendf(b, `,"%s":[`, key)
	for item := range items {
		b = append(appendFields(append(b, '{'), item), "},"...)
	}
	return append(bytes.TrimSuffix(b, []byte(",")), ']')
}

func rows[T any](table iter.Seq2[tickahead.ID, *T]) iter.Seq[*T] {
	return func(yield func(*T) bool) { table(func(_ tickahead.ID, row *T) bool { return yield(row) }) }
}

func heard[E any](events iter.Seq2[E, tickahead.EventID]) iter.Seq[E] {
	return func(yield func(E) bool) { events(func(e E, _ tickahead.EventID) bool { return yield(e) }) }
}
