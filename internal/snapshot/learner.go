package snapshot

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/tickahead/tickahead/internal/entropy"
)

// Learner watches a room's traffic, and makes models of it at growing
// intervals. A model holds only how lanes are predicted and how large the
// misses are, and learns nothing from private lanes.
type Learner struct {
	format *Format
	counts *entropy.Counts // of all but the rows
	tables []reservoir
	random rand.PCG

	snapshots, due int64
	model          *Model
	// training is set while a job owns the reservoirs, and trained once it is done.
	training bool
	trained  atomic.Pointer[Model]
}

const (
	// A model costs every client some kilobytes, so each is made after four
	// times the traffic of the last, until they are 18 minutes apart at 60 Hz.
	firstTraining, trainingGrowth, maxTrainingGap = 16, 4, 1 << 16

	// A table keeps this many samples, or as many as fit in maxSampleValues (2 MiB).
	maxSamples      = 8192
	maxSampleValues = 1 << 19
)

// reservoir is a fair sample of the rows that were coded for one table.
type reservoir struct {
	samples []sample
	// values holds, for each sample, its row and then its bases or its previous row.
	values []int32
	seen   int
}

type sample struct {
	situation   // without its rows
	hasPrevious bool
}

// NewLearner returns a learner whose model is blank.
func NewLearner(f *Format) *Learner {
	return &Learner{
		format: f,
		counts: entropy.NewCounts(f.groups),
		tables: make([]reservoir, len(f.tables)),
		due:    firstTraining,
		model:  f.blank,
	}
}

// Model returns the latest model.
func (l *Learner) Model() *Model { return l.model }

// Tick is called after each snapshot that the learner was shown. When it is
// time to learn it returns a job, which may run on any goroutine; a later Tick
// takes up the result.
func (l *Learner) Tick() (job func()) {
	if m := l.trained.Swap(nil); m != nil {
		l.model, l.training = m, false
	}
	if l.snapshots++; l.snapshots < l.due || l.training {
		return nil
	}
	gap := min(l.snapshots*(trainingGrowth-1), maxTrainingGap)
	l.due, l.training = l.snapshots+gap, true
	counts := l.counts.Take()
	return func() { l.trained.Store(l.train(counts)) }
}

func (l *Learner) sample(table int, s *situation, row []int32) {
	r, stride := &l.tables[table], (1+maxBases)*len(row)
	if l.training || stride > maxSampleValues {
		return
	}
	r.seen++
	at := len(r.samples)
	if at < maxSamples && len(r.values)+stride <= maxSampleValues {
		r.samples, r.values = append(r.samples, sample{}), append(r.values, make([]int32, stride)...)
	} else if at = int(l.random.Uint64() % uint64(r.seen)); at >= len(r.samples) {
		return
	}
	r.samples[at] = sample{*s, s.previous != nil}
	r.samples[at].rows, r.samples[at].previous = [maxBases][]int32{}, nil
	values := r.values[at*stride:][:stride]
	values = values[copy(values, row):]
	if s.count == 0 {
		copy(values, s.previous)
	}
	for _, base := range s.rows[:s.count] {
		values = values[copy(values, base):]
	}
}

// restore returns the i-th sample as it was coded.
func (r *reservoir) restore(i, width int) (s situation, row []int32) {
	values := r.values[i*(1+maxBases)*width:]
	s = r.samples[i].situation
	for b := range s.count {
		s.rows[b] = values[(1+b)*width:][:width]
	}
	if s.count == 0 && r.samples[i].hasPrevious {
		s.previous = values[width:][:width]
	}
	return s, values[:width]
}
