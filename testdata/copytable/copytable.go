// Package copytable holds the mistakes that go vet must find.
package copytable

import "github.com/tickahead/tickahead"

type world struct {
	Ships tickahead.Table[struct{ X int8 }]
}

func byValue(w world) int { return w.Ships.Len() }

func assigned(w *world) int {
	ships := w.Ships
	return ships.Len()
}
