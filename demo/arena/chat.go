package arena

import "github.com/tickahead/tickahead"

// Line is something that a player says. The server fills in From.
type Line struct {
	From tickahead.PlayerID
	Text string `net:"len=240"`
}

// Chat goes from a player to the server, and from there to everyone.
var Chat = tickahead.NewMessage[Line]("chat", tickahead.MessageOptions{MaxBytes: 256})

// Paint gives the sender's ship a hue, in 256ths of the colour wheel. It can enter with the join.
var Paint = tickahead.NewCommand[uint8]("paint")
