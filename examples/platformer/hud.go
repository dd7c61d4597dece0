package main

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"strconv"
	"strings"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/examples/platformer/rules"
)

// hud lays things out in lines of text, whose height follows the window's size.
type hud struct {
	*window
	screen              *ebiten.Image
	width, height, line float64
}

// drawHUD draws everything that is fixed to the screen, over the scene.
func (w *window) drawHUD(screen *ebiten.Image) {
	h := hud{window: w, screen: screen, width: float64(screen.Bounds().Dx()), height: float64(screen.Bounds().Dy())}
	h.line = max(min(h.width/44, h.height/30), 10)

	const fadeSeconds = 0.5
	if w.levelClock < fadeSeconds {
		h.panel(0, 0, h.width, h.height, 1-w.levelClock/fadeSeconds)
	}
	if w.ended != nil {
		h.panel(0, 0, h.width, h.height, 0.7)
		reason := w.ended.Error()
		if end, ok := errors.AsType[*client.Error](w.ended); ok {
			reason = end.Reason
		}
		h.banner("The connection has ended", reason+"\nPress Esc to quit.")
		return
	}
	h.roster()
	h.status()
	h.announcement()
	h.help()
	w.netGraph.draw(screen, w.match.client, 2.9*h.line, 0.5*h.line)
}

func (h hud) roster() {
	h.panel(h.line/2, h.line/2, 10*h.line, (1.1*float64(h.world.Heroes.Len())+0.5)*h.line, 0.55)
	names := h.screen.SubImage(image.Rect(0, 0, int(7.8*h.line), int(h.height))).(*ebiten.Image) // cuts long ones
	y := 0.75 * h.line
	for _, hero := range h.world.Heroes.All() {
		colour := mix(seats[hero.Seat].colour, white, 0.3)
		if hero == h.me() {
			colour = white
		}
		h.icon(h.art.heroes[hero.Seat].standing, 0.85*h.line, y, 0.95)
		h.art.write(names, nameOf(hero), 2.1*h.line, y, 0.8*h.line, text.AlignStart, colour)
		h.print(strconv.Itoa(int(hero.Coins)), 9.3*h.line, y, 0.8, text.AlignEnd, palette['y'])
		h.icon(h.art.tiles[rules.Coin], 9.5*h.line, y+0.15*h.line, 0.7)
		y += 1.1 * h.line
	}
}

func (h hud) status() {
	right := h.width - 0.75*h.line
	h.print(fmt.Sprintf("%d/%d  %s", h.level()+1, len(rules.Levels), rules.Levels[h.level()].Name), right, 0.6*h.line, 0.9, text.AlignEnd, white)
	var link string
	if srv := h.match.server; srv == nil {
		link = fmt.Sprintf("ping %.0f ms", h.match.client.Stats().PingAvgMs)
	} else if srv.Addr().IsValid() {
		link = fmt.Sprintf("friends can join on port %d", srv.Addr().Port())
	}
	h.print(link, right, 1.8*h.line, 0.65, text.AlignEnd, white)
}

func (h hud) announcement() {
	switch me := h.me(); {
	case h.levelClock < 2:
		h.banner(rules.Levels[h.level()].Name, "Find the door")
	case h.world.Leaving > 0:
		h.banner("Level clear!", fmt.Sprintf("Everyone moves on in %d", h.world.Leaving/rules.Second+1))
	case me == nil:
		h.banner("", "The team is full. You play when someone leaves.")
	case me.State == rules.Bubbled && h.world.Heroes.Len() > 1:
		h.banner("", fmt.Sprintf("Drift to a friend, or go back to the flag in %d", me.Bubble/rules.Second+1))
	}
}

func (h hud) help() {
	keys := "← → run    Space jump    ↓ in the air: smash bricks    F3 net graph"
	if h.match.server != nil {
		keys += "    N next level"
	}
	h.print(keys, h.width/2, h.height-1.3*h.line, 0.7, text.AlignCenter, white)
}

func (h hud) banner(title, detail string) {
	h.print(title, h.width/2, h.height/5, 2.2, text.AlignCenter, palette['y'])
	h.print(detail, h.width/2, h.height/5+2.8*h.line, 0.9, text.AlignCenter, white)
}

func (h hud) print(s string, x, y, lines float64, align text.Align, colour color.Color) {
	h.art.write(h.screen, s, x, y, lines*h.line, align, colour)
}

func (h hud) panel(x, y, width, height, opacity float64) {
	vector.FillRect(h.screen, float32(x), float32(y), float32(width), float32(height), mix(color.RGBA{}, ink, opacity), false)
}

func (h hud) icon(picture *ebiten.Image, x, y, lines float64) {
	op := ebiten.DrawImageOptions{Filter: ebiten.FilterPixelated}
	scale := lines * h.line / float64(picture.Bounds().Dy())
	op.GeoM.Scale(scale, scale)
	op.GeoM.Translate(x, y)
	h.screen.DrawImage(picture, &op)
}

// nameOf returns a hero's name as one printable line, or else its colour's.
func nameOf(h *rules.Hero) string {
	name := strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, h.Name)
	return cmp.Or(strings.TrimSpace(name), seats[h.Seat].name)
}
