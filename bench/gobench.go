package main

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// measures is one result of a Go benchmark, by unit.
type measures map[string]float64

// goBenchmarks runs the main module's benchmarks that match, and returns the
// results by what follows the last slash or "Benchmark" in their names.
func (s *suite) goBenchmarks(dir, pattern, benchtime string) (map[string]measures, error) {
	s.progress("go test ./%s -bench %s", dir, pattern)
	command := exec.Command("go", "test", "./"+dir, "-run", "^$", "-bench", pattern, "-benchtime", benchtime, "-benchmem", "-timeout", "1h")
	command.Dir = ".."
	printed, err := outputOf(command)
	if err != nil {
		return nil, err
	}
	results := parseBenchmarks(string(printed))
	if len(results) == 0 {
		return nil, fmt.Errorf("./%s has no benchmark %s", dir, pattern)
	}
	return results, nil
}

func parseBenchmarks(printed string) map[string]measures {
	results := map[string]measures{}
	for line := range strings.Lines(printed) {
		words := strings.Fields(line)
		if len(words) < 4 || !strings.HasPrefix(words[0], "Benchmark") {
			continue
		}
		name := strings.TrimPrefix(words[0][strings.LastIndex(words[0], "/")+1:], "Benchmark")
		if at := strings.LastIndex(name, "-"); at >= 0 && strings.Trim(name[at+1:], "0123456789") == "" {
			name = name[:at] // the count of cores
		}
		results[name] = measures{}
		for i := 2; i+1 < len(words); i += 2 {
			results[name][words[i+1]], _ = strconv.ParseFloat(words[i], 64) // go test prints only numbers there
		}
	}
	return results
}
