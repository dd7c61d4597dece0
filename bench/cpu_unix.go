//go:build unix

package main

import (
	"syscall"
	"time"
)

// processCPU returns the user and system time of all this process's threads.
func processCPU() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}
