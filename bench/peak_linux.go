package main

import (
	"os"
	"syscall"
)

// peakBytes returns the most memory that a finished child held. Linux counts it in KiB.
func peakBytes(child *os.ProcessState) float64 {
	return 1024 * float64(child.SysUsage().(*syscall.Rusage).Maxrss)
}
