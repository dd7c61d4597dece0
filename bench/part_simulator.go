package main

func simulatorPart(s *suite) error {
	minutes, err := s.goBenchmarks("netsim", "MinuteOfEightPlayers", "1x")
	if err != nil {
		return err
	}
	tick, err := s.goBenchmarks("netsim", "SteadyTick", "1000x")
	if err != nil {
		return err
	}
	s.print("A minute of arena with a server and eight clients at 5%% loss, on one core. A steady tick of all nine makes %s allocations.",
		figure(tick["SteadyTick"]["allocs/op"], 0))
	t := newTable("Round trip", "CPU seconds")
	for _, rtt := range []string{"50ms", "150ms", "400ms"} {
		t.add(rtt, figure(minutes[rtt]["ns/op"]/1e9, 1))
	}
	s.print("%s", t)
	return nil
}
