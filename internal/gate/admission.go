package gate

import (
	"errors"
	"fmt"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/internal/servercore"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Admit checks and encodes the fields of a server.Admission.
func Admit(game *bind.Game, account, name string, commands []tickahead.Parcel) (servercore.Admission, error) {
	admission := servercore.Admission{Account: account}
	if len(commands) > protocol.MaxJoinCommands {
		return admission, fmt.Errorf("the admission has %d commands; there can be at most %d", len(commands), protocol.MaxJoinCommands)
	}
	for i, wrapped := range commands {
		parcel, err := game.Open(wrapped, step.ServerCommand)
		if err == nil && parcel.Role != step.ServerCommand {
			err = errors.New("it is a message, and only server commands can enter with a join")
		}
		if err != nil {
			return admission, fmt.Errorf("the admission's Commands[%d]: %w", i, err)
		}
		admission.Commands = append(admission.Commands, parcel)
	}
	return admission, errors.Join(protocol.CheckName("the admission's Account", account), protocol.CheckName("the admission's Name", name))
}

// EndingOf returns the refusal for an error of the user's. Only that of a Told has the error's text.
func EndingOf[Told error](err error) (ending protocol.Ending, told bool) {
	if refusal, ok := errors.AsType[Told](err); ok {
		return protocol.Ending{End: stats.Unauthorized, Text: refusal.Error()}, true
	}
	return protocol.Ending{End: stats.Unauthorized, Text: "the server could not check the join; try again"}, false
}
