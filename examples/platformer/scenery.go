package main

import (
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tickahead/tickahead/examples/platformer/rules"
)

// theme is the look of a level.
type theme struct {
	zenith, horizon, near, rock, turf color.RGBA
	jagged, roofed                    bool
	undergroundRow                    int // from here down there is no sky
}

var themes = []theme{
	{zenith: rgb(0x4a9df0), horizon: rgb(0xd5f3ff), near: rgb(0x5aa897), rock: rgb(0x96633f), turf: rgb(0x6fd14f), undergroundRow: 73},
	{zenith: rgb(0x1c2450), horizon: rgb(0x2c5a80), near: rgb(0x171c3d), rock: rgb(0x59558c), turf: rgb(0x4fe0cc), undergroundRow: rules.Size, jagged: true, roofed: true},
	{zenith: rgb(0x45307d), horizon: rgb(0xffb074), near: rgb(0x6b3f78), rock: rgb(0x6e4a63), turf: rgb(0xf7c59a), undergroundRow: rules.Size, jagged: true},
}

// sides is the set of a rock's sides that face something else.
type sides uint8

const (
	above sides = 1 << iota
	below
	leftward
	rightward
)

const (
	rockVariants            = 6
	skyBands                = 48
	layerWidth, layerHeight = 512, 400
)

// scenery is a theme's pictures.
type scenery struct {
	theme
	sky    *ebiten.Image
	layers [3]*ebiten.Image // the furthest first
	rocks  [16][rockVariants]*ebiten.Image
}

func newScenery(t theme) *scenery {
	s := &scenery{theme: t}
	s.sky = paint(1, skyBands, func(_, y int) color.RGBA { return mix(t.zenith, t.horizon, min(1.6*float64(y)/skyBands, 1)) })
	for depth := range s.layers {
		s.layers[depth] = t.layer(depth)
	}
	for open := range s.rocks {
		for variant := range rockVariants {
			s.rocks[open][variant] = paint(tileSide, tileSide, func(x, y int) color.RGBA { return t.rockPixel(sides(open), variant, x, y) })
		}
	}
	return s
}

// layer draws a ridge that repeats sideways, under a cave's roof or some clouds.
func (t theme) layer(depth int) *ebiten.Image {
	ridge := func(x, seed int) (height float64) {
		for _, waves := range []float64{2, 5, 11} {
			wave := math.Sin(2*math.Pi*waves*float64(x)/layerWidth + float64(seed)*waves*1.3)
			if t.jagged {
				wave = math.Asin(wave) * math.Sqrt(waves) / 1.7
			}
			height += wave * 34 / waves
		}
		return height
	}
	var ground, roof [layerWidth]int
	for x := range layerWidth {
		ground[x] = layerHeight/2 - 20 + 26*depth + int(ridge(x, depth))
		roof[x] = layerHeight/2 - 90 - 22*depth + int(ridge(2*x, depth+3))
	}
	fill := mix(t.horizon, t.near, float64(depth+1)/3)
	return paint(layerWidth, layerHeight, func(x, y int) color.RGBA {
		switch {
		case y > ground[x], t.roofed && y < roof[x]:
			return fill
		case !t.roofed && depth == 0 && inCloud(x, y):
			return mix(blank, mix(t.horizon, white, 0.6), 0.75)
		}
		return blank
	})
}

func inCloud(x, y int) bool {
	const spacing = layerWidth / 4
	dx, dy := float64(x%spacing-spacing/2), float64(y-95-noise(x/spacing, 7)%55)
	return dy < 0 && (math.Hypot(dx, dy+3) < 13 || math.Hypot(dx-16, dy) < 11 || math.Hypot(dx+15, dy) < 9)
}

func (t theme) rockPixel(open sides, variant, x, y int) color.RGBA {
	// How far the pixel is from the nearest open side, each way.
	inX, inY := tileSide, tileSide
	if open&leftward != 0 {
		inX = x
	}
	if open&rightward != 0 {
		inX = min(inX, tileSide-1-x)
	}
	if open&above != 0 {
		inY = y
	}
	if open&below != 0 {
		inY = min(inY, tileSide-1-y)
	}
	turf := 4 + noise(x/2, variant)%3
	switch topped := open&above != 0; {
	case inX+inY < 2:
		return blank
	case topped && y == 0:
		return mix(t.turf, white, 0.4)
	case topped && y < turf:
		return shade(t.turf, 1-float64(y/3)*0.18)
	case inX == 0 || inY == 0, topped && y == turf:
		return shade(t.rock, 0.5)
	}
	light := 0.8
	if min(inX, inY) < 3+noise(x/2+variant, y/2)%2 {
		light = 1
	}
	switch noise(x/3+9*variant, y/2) % 29 {
	case 0:
		light = min(light+0.16, 1)
	case 1:
		light -= 0.13
	}
	return shade(t.rock, light)
}
