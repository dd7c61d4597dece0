package main

func idlePart(s *suite) error {
	memory, err := s.goBenchmarks("netsim", "IdleMemory", "1x")
	if err != nil {
		return err
	}
	s.print("The heap that each of 50,000 entities of 12 bytes adds, with one player at a round trip of 100 ms. " +
		"The rate is 60 Hz and the player sees a dozen, unless a row says otherwise.")
	t := newTable("The world", "Bytes on the server", "On the client")
	for _, row := range [][2]string{
		{"still", "Nothing moves"},
		{"still-at-128-Hz", "The same at 128 Hz"},
		{"few-move", "Ten move"},
		{"come-and-go", "Ten move, and one is replaced in each tick"},
		{"rewinds", "The same, with rewinds"},
		{"recorded", "The same, recorded"},
		{"no-sight", "The same, with no `Sight`"},
		{"seen-by", "Nothing moves, and each step calls `SeenBy`"},
		{"seen-by-and-all-else", "`SeenBy`, with moves, replacements, rewinds and a recording"},
		{"seen-by-with-predict-own", "`SeenBy`, with moves and replacements, in a `predict=own` table"},
		{"seen-by-with-wrap", "The same, in a `predict=none` table whose position wraps"},
		{"seen-by-with-a-parent", "The same with no wrap, where one entity is a parent"},
		{"with-parent-field", "Moves and replacements, where each entity has a `parent` field of 16 bytes more"},
		{"seen-by-with-parent-field", "The same, with `SeenBy`"},
		{"at-keyframe", "Moves, replacements and rewinds, just before a recording's keyframe"},
		{"seen-by-at-keyframe", "The same, with `SeenBy`"},
	} {
		t.add(row[1], figure(memory[row[0]]["server-B"], 0), figure(memory[row[0]]["client-B"], 0))
	}
	s.print("%s", t)

	s.print("The whole heap for a tile map of 1 MiB, of which one tile changes in each tick, a second after the player has joined:")
	t = newTable("The game", "MiB on the server", "On the client")
	for _, row := range [][2]string{{"tiles-at-60-Hz", "At 60 Hz"}, {"tiles-at-128-Hz", "At 128 Hz"}, {"tiles-seen-by", "Each step calls `SeenBy`"}} {
		t.add(row[1], figure(memory[row[0]]["server-MiB"], 1), figure(memory[row[0]]["client-MiB"], 1))
	}
	s.print("%s", t)

	ticks, err := s.goBenchmarks("netsim", "IdleTick", "1s")
	if err != nil {
		return err
	}
	s.print("The time that each of the 50,000 entities adds to a tick:")
	t = newTable("None moves, ns", "Ten move, and one is replaced", "All move")
	t.add(figure(ticks["none-moves"]["ns/entity"], 1), figure(ticks["ten-move"]["ns/entity"], 1), figure(ticks["all-move"]["ns/entity"], 1))
	s.print("%s", t)
	return nil
}
