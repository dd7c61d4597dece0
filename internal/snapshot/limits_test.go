package snapshot

import (
	"errors"
	"testing"
)

func TestAClientStoresOnlySoMuch(t *testing.T) {
	s := newSession(t, testSchema, 1)
	s.published = nil
	s.run(3, nil)
	s.world.Tables[markers].Append(entityID(markers, 0, 0), nil)
	s.down.delay = 1
	s.run(1, nil)
	packet, store := s.down.flying[0], &s.decoder.tables[markers]

	// States that belong to no entity stand in for a world of that size.
	room := 256 << 20
	for i := range s.decoder.tables {
		room -= s.decoder.tables[i].storedBytes()
	}
	full := len(store.versions) + room/store.versionBytes()
	store.versions = append(make([]version, 0, full), store.versions...)[:full]
	if _, err := s.decoder.Decode(packet.seq, packet.data); !errors.Is(err, ErrFull) {
		t.Errorf("a full client gives %v", err)
	}
	store.versions = store.versions[:full-1]
	if _, err := s.decoder.Decode(packet.seq, packet.data); err != nil {
		t.Errorf("a client with room for one state gives %v", err)
	}
}
