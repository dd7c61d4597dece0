//go:build race

package replay_test

// underRace is for long simulations, which the detector makes slow.
const underRace = true
