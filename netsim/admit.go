package netsim

import (
	"cmp"
	"context"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/gate"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/server"
)

// admitter runs the config's Admit, which takes no time. With no log to put it in, any error is told to the client.
func admitter(game *bind.Game, config server.Config) func(*gate.Knock) (servercore.Admission, *protocol.Ending) {
	if config.Admit == nil {
		return nil
	}
	return func(k *gate.Knock) (admission servercore.Admission, refusal *protocol.Ending) {
		join := &k.Join
		a, err := config.Admit(context.Background(), server.Request{Name: join.Name, Room: join.Room, Token: join.Token, Address: k.Path.Address()})
		if err == nil {
			admission, err = gate.Admit(game, a.Account, a.Name, a.Commands)
		}
		if err != nil {
			ending, _ := gate.EndingOf[error](err)
			return admission, &ending
		}
		join.Name, join.Room = cmp.Or(a.Name, join.Name), cmp.Or(a.Room, join.Room)
		return admission, nil
	}
}
