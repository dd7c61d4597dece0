package rules

import "github.com/tickahead/tickahead"

var (
	Load = tickahead.NewServerCommand[Hero]("load")
	Save = tickahead.NewServerEvent[Hero]("save")
)

func loadAndSave(w *World, t *tick) {
	for p, hero := range Load.In(t) {
		for _, me := range w.Soldiers.OwnedBy(p) {
			me.Hero = hero
		}
	}
	for p := range t.Left() {
		for _, me := range w.Soldiers.OwnedBy(p) {
			Save.Emit(t, me.Hero)
		}
	}
}
