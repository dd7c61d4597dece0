//go:build !race

package netsim

const underRace = false
