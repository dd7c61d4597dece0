//go:build race

package replay_test

// underRace is for tests that count allocations, to which the detector adds its own.
const underRace = true
