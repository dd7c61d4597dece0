package snapshot

import (
	"sync/atomic"

	"github.com/tickahead/tickahead/internal/base/wire"
	"github.com/tickahead/tickahead/internal/codec/entropy"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
	"github.com/tickahead/tickahead/internal/world/schema"
)

// Learner watches a room's traffic, and makes models of it at growing
// intervals, and afresh when the play has changed. A model holds only how lanes
// are predicted and how large the misses are, for public lanes, and the odds of the symbols outside rows.
// It does not count how often a secret lane changes, or what that costs.
//
// The room passes it to [Encoder.Next] for the packets that it should see, and
// calls Tick after each such snapshot. Now and then Tick returns a training job,
// for the caller to run on any goroutine. A later Tick takes up the result, which
// Model then returns, for [Encoder.Offer]. No rows are sampled while a job is out.
//
// Apart from that job, it is not safe for concurrent use.
type Learner struct {
	format  *Format
	counts  *entropy.Counts // of all but the rows
	samples *rowmodel.Samples
	drift   driftDetector

	snapshots, due int64
	model          *Model
	// training is set while a job owns the samples, and trained once it is done.
	training bool
	trained  atomic.Pointer[Model]
}

const (
	// A model costs every client some kilobytes, so each is made after four
	// times the traffic of the last, until they are 18 minutes apart at 60 Hz.
	firstTraining  = 16
	trainingGrowth = 4
	maxTrainingGap = 1 << 16
)

// NewLearner returns a learner whose model is blank.
func NewLearner(f *Format) *Learner {
	return &Learner{
		format:  f,
		counts:  entropy.NewCounts(f.groups),
		samples: rowmodel.NewSamples(f.rows),
		due:     firstTraining,
		model:   f.blank,
	}
}

// Model returns the latest model.
func (l *Learner) Model() *Model { return l.model }

// Tick is called after each snapshot that the learner was shown. When it is
// time to learn it returns a job, which may run on any goroutine; a later Tick
// takes up the result.
func (l *Learner) Tick() (job func()) {
	if m := l.trained.Swap(nil); m != nil {
		l.model = m
		l.training = false
	}
	// Where a model is due soon anyway, starting afresh gains nothing.
	if l.drift.tick() && l.due-l.snapshots > 4*driftWindow && !l.training {
		l.snapshots = 0
		l.due = firstTraining * trainingGrowth
		l.counts = entropy.NewCounts(l.format.groups)
		l.samples.Reset()
	}
	l.snapshots++
	if l.snapshots < l.due || l.training {
		return nil
	}
	gap := min(l.snapshots*(trainingGrowth-1), maxTrainingGap)
	l.due = l.snapshots + gap
	l.training = true
	l.drift.train()
	counts := l.counts.Take()
	for t := range l.format.tables {
		if table := &l.format.tables[t]; table.HasSecrets() {
			counts.Forget(table.memberGroup)
		}
	}
	return func() { l.trained.Store(l.train(counts)) }
}

// sample shows the learner a row, which took that many bits as it was coded for its audience.
func (l *Learner) sample(t *tableFormat, s *rowmodel.Situation, row []int32, audience schema.Audience, rowBits int) {
	withSecrets := t.LanesFor(audience) > t.LanesFor(schema.Everyone)
	if withSecrets && s.Count > 0 && t.SameInPublic(row, s.Rows[0]) {
		return
	}
	if s.Count > 0 && !withSecrets {
		l.drift.addRow(rowBits)
	}
	if !l.training {
		l.samples.Add(t.index, s, row)
	}
}

// modelWorth is how many more times each counted symbol is taken to be coded. A
// model may last for trainingGrowth-1 times the traffic that it has seen, but
// the match may end or the play change first.
const modelWorth = 1

// train returns the model that suits the samples. It runs off the tick.
func (l *Learner) train(counts *entropy.Counts) *Model {
	// The other half is room for the part that crosses the limit, and a few bits for each after it.
	const limit = MaxModelBytes / 2
	w := wire.NewWriter(nil)
	l.samples.WriteModel(&w, modelWorth, limit)
	counts.WriteModel(&w, modelWorth, limit)
	m, err := l.format.readModel(w.Bytes())
	if err != nil || len(w.Bytes()) > MaxModelBytes {
		return l.model // only a schema of over 100,000 lanes is too large to describe
	}
	return m
}
