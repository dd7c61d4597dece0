package main

import (
	"syscall"
	"time"
)

// processCPU returns the user and system time of all this process's threads.
func processCPU() (time.Duration, error) {
	process, err := syscall.GetCurrentProcess()
	if err != nil {
		return 0, err
	}
	var created, exited, system, user syscall.Filetime
	err = syscall.GetProcessTimes(process, &created, &exited, &system, &user)
	return span(system) + span(user), err
}

func span(t syscall.Filetime) time.Duration {
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100 * time.Nanosecond
}
