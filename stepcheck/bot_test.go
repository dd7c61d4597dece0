//go:build !race

package stepcheck_test

import (
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/stepcheck"
)

func TestWhatABotSendsIsChecked(t *testing.T) {
	t.Parallel()
	sending := func(parcel tickahead.Parcel) (stepcheck.Report, error) {
		game := gameWith(func(_ *World, t *tick, r *Runner) {
			for _, amount := range buy.In(t) {
				r.Health = amount
			}
		})
		game.Bot = func(_ *World, b tickahead.Bot) (in Input) {
			_, _ = b.Send(chat.With(Step{})), b.Send(parcel) // a check must notice what the bot does not
			return in
		}
		return stepcheck.Run(t.Context(), game, brief)
	}
	if report, err := sending(buy.With(4)); err != nil || len(report.Findings) != 1 || report.Findings[0].Path != "World.Runners.Health" {
		t.Errorf("a command that overfills Health gave %v, %v", report.Findings, err)
	}
	for want, parcel := range map[string]tickahead.Parcel{
		`Game.Bot sent the command "ready": it is not listed`: tickahead.NewCommand[bool]("ready").With(true),
		`Game.Bot sent the server command "shove"`:            shove.With(1),
	} {
		if _, err := sending(parcel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
