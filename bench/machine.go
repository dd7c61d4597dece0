package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

func describeMachine() string {
	return fmt.Sprintf("Measured on %s with %s on %s/%s: %s, %d cores. Each ratio comes from this one run.",
		time.Now().Format(time.DateOnly), runtime.Version(), runtime.GOOS, runtime.GOARCH, processorName(), runtime.NumCPU())
}

func processorName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	if name, err := output("sysctl", "-n", "machdep.cpu.brand_string"); err == nil {
		return strings.TrimSpace(string(name))
	}
	return "an unnamed processor"
}
