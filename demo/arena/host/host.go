// Package host is the part of arena that only a server runs. It is apart from
// the rules so that a client need not import package server.
package host

import (
	"log/slog"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/server"
)

// Handlers relays chat, and logs the end of each round.
func Handlers(logger *slog.Logger) []server.Handler {
	return []server.Handler{
		server.OnMessage(arena.Chat, func(s server.Sender, from tickahead.PlayerID, line arena.Line) {
			line.From = from
			// A player whose queue is full has stopped reading, and misses the line.
			_ = s.Send(arena.Chat.With(line))
		}),
		server.On(arena.RoundOver, func(r arena.Result) {
			logger.Info("round over", "round", r.Round, "winner", r.Winner, "score", r.Score)
		}),
	}
}
