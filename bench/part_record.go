package main

func recordPart(s *suite) error {
	matches, err := s.goBenchmarks("netsim", "RecordedMatch", "500x")
	if err != nil {
		return err
	}
	shares, err := s.goBenchmarks("netsim", "RecordingShare", "8x")
	if err != nil {
		return err
	}
	s.print("Eight arena bots at a round trip of 100 ms and 2%% loss. The file is in memory, and each seek is to a tick at random.")
	t := newTable("Minutes", "MB", "Opening, ms", "A seek, ms", "Beside the short match's")
	for _, minutes := range []string{"1", "60"} {
		m := matches["minutes="+minutes]
		t.add(minutes, figure(m["file-bytes"]/1e6, 2), figure(m["open-ns"]/1e6, 1), figure(m["ns/op"]/1e6, 1), figure(m["ns/op"]/matches["minutes=1"]["ns/op"], 2))
	}
	s.print("%s", t)
	s.print("Arena's server with no socket, on one core: the mean of eight runs of ten seconds, which hold a keyframe. The plain and the recorded server take turns of 250 ms. Compressing is done off the tick.")
	t = newTable("Players", "A tick, µs", "Recorded, µs", "Recording adds, %", "Compressing, µs a tick")
	for _, players := range []string{"8", "100"} {
		m := shares["players="+players]
		plain, recorded := m["plain-ns/tick"], m["recorded-ns/tick"]
		t.add(players, figure(plain/1e3, 1), figure(recorded/1e3, 1), figure(100*(recorded-plain)/plain, 1), figure(m["writing-ns/tick"]/1e3, 1))
	}
	s.print("%s", t)
	return nil
}
