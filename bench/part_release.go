package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// firstRelease is the commit that the server is compared with, unless --release names another.
const firstRelease = "1e5f98c"

// releaseRounds is how often each server is measured. They take turns, so that a change in the machine's speed hits both.
const releaseRounds = 3

func releasePart(s *suite) error {
	program, err := s.buildRelease()
	if err != nil {
		return err
	}
	releaseCommand := func(j job) *exec.Cmd { return s.roleCommandOf(program, j) }
	t := newTable("Round", "Server", "CPU µs", "Over the release's", "Entities seen", "Bytes down", "Packets down", "Packets up", "Ticks a second")
	var ratios []float64
	for round := 1; round <= releaseRounds; round++ {
		s.progress("release %s with %d players", s.release, s.players)
		old, err := s.measureArenaOf(releaseCommand, "release")
		if err != nil {
			return err
		}
		ours, err := s.measureArena()
		if err != nil {
			return err
		}
		t.add(releaseRow(round, s.release, old.reading, old.reading)...)
		t.add(releaseRow(round, "This one", ours.reading, old.reading)...)
		ratios = append(ratios, ours.cpuMicroseconds()/old.cpuMicroseconds())
	}
	t.add("Geometric mean", "", "", figure(geometricMean(ratios), 2), "", "", "", "", "")
	s.print("The server beside that of commit %s, which is built from git with the same Go. Each has %d arena players at %d Hz over loopback, "+
		"with its own clients in another process, for %v after %v of play. Figures are for each client and tick. "+
		"CPU is the user and system time of the server's process.", s.release, s.players, tickRate, s.duration, s.warmUp)
	s.print("%s", t)
	return nil
}

func releaseRow(round int, label string, r, release reading) []string {
	if min(r.perClientTick(r.DownPackets), r.perClientTick(r.UpPackets)) < keepingUp {
		label += " (fell behind)"
	}
	return []string{
		fmt.Sprint(round), label, figure(r.cpuMicroseconds(), 1), figure(r.cpuMicroseconds()/release.cpuMicroseconds(), 2),
		figure(r.meanEntities(), 1), figure(r.perClientTick(r.DownBytes), 1),
		figure(r.perClientTick(r.DownPackets), 2), figure(r.perClientTick(r.UpPackets), 2), figure(r.ticksPerSecond(), 1),
	}
}

// buildRelease builds the release's own copy of this program, which has the same roles.
func (s *suite) buildRelease() (program string, err error) {
	s.progress("building %s", s.release)
	archive, err := output("git", "-C", "..", "archive", "--format=zip", "--end-of-options", s.release)
	if err != nil {
		s.progress("%v", err)
		return "", skipped(fmt.Sprintf("this needs git, and a clone that has the commit %s", s.release))
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return "", err
	}
	source := filepath.Join(s.scratch, "release")
	if err := os.CopyFS(source, files); err != nil {
		return "", err
	}
	program = filepath.Join(s.scratch, "release.exe")
	// With -trimpath, Go's cache serves the next run too, though its folder is another.
	_, err = output("go", "build", "-C", filepath.Join(source, "bench"), "-trimpath", "-o", program, ".")
	return program, err
}
