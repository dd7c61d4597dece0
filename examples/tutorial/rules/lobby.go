package rules

import "github.com/tickahead/tickahead"

type Side struct {
	Team uint8 `net:"min=1,max=2"`
}

var Enlist = tickahead.NewCommand[Side]("enlist")

func enlist(w *World, t *tick) {
	for p, side := range Enlist.In(t) {
		for id, me := range w.Soldiers.OwnedBy(p) {
			if me.Team == 0 {
				me.Team = tickahead.Group(side.Team)
				respawn(w, t, id)
			}
		}
	}
}
