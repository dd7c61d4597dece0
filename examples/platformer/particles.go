package main

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/examples/platformer/rules"
)

// bursts says how each effect looks. Speeds are in pixels and seconds.
var bursts = []struct {
	effect                     rules.Effect
	colour                     color.RGBA
	count                      int
	size, speed, gravity, life float64
}{
	{rules.Jumped, white, 4, 3, 30, -30, 0.3},
	{rules.Landed, white, 6, 3, 45, -30, 0.3},
	{rules.Sprang, white, 10, 3, 90, 0, 0.35},
	{rules.Broke, palette['b'], 12, 6, 130, 520, 0.8},
	{rules.Collected, palette['y'], 8, 3, 60, -40, 0.45},
	{rules.Flagged, palette['g'], 24, 4, 130, 160, 1},
	{rules.Stomped, palette['p'], 14, 5, 100, 300, 0.55},
	{rules.Died, palette['r'], 20, 5, 130, 120, 0.6},
	{rules.Revived, palette['i'], 16, 4, 80, 0, 0.5},
	{rules.Escaped, palette['y'], 40, 4, 170, 170, 1.3},
}

type particle struct {
	cause                          tickahead.EventID
	colour                         color.RGBA
	x, y, vx, vy                   float64
	size, gravity, life, remaining float64
}

// particles are outside the world: a rewind does not touch them, and they may use floats and chance.
type particles []particle

const maxParticles = 2000 // further effects go unseen

func (ps *particles) hear(events tickahead.Events) {
	for _, b := range bursts {
		for at, id := range b.effect.In(events) {
			for range min(b.count, maxParticles-len(*ps)) {
				sin, cos := math.Sincos(rand.Float64() * 2 * math.Pi)
				speed := b.speed * (0.4 + 0.6*rand.Float64())
				*ps = append(*ps, particle{
					cause: id, colour: mix(b.colour, white, 0.3*rand.Float64()),
					x: pixels(at.X), y: pixels(at.Y), vx: cos * speed, vy: sin*speed - b.gravity/6,
					size: b.size, gravity: b.gravity, life: b.life, remaining: b.life,
				})
			}
		}
		// The prediction was wrong: say, a friend took the coin first.
		for _, id := range b.effect.Cancelled(events) {
			*ps = slices.DeleteFunc(*ps, func(p particle) bool { return p.cause == id })
		}
	}
}

func (ps *particles) move(seconds float64) {
	for i := range *ps {
		p := &(*ps)[i]
		p.vy += p.gravity * seconds
		p.x += p.vx * seconds
		p.y += p.vy * seconds
		p.remaining -= seconds
	}
	*ps = slices.DeleteFunc(*ps, func(p particle) bool { return p.remaining <= 0 })
}

func (ps *particles) draw(c *canvas) {
	for _, p := range *ps {
		size := p.size * p.remaining / p.life
		c.rect(p.x-size/2, p.y-size/2, size, size, p.colour)
	}
}
