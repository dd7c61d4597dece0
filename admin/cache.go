package admin

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// freshFor is how long one look at a room serves every viewer.
const freshFor = 500 * time.Millisecond

// cache shares each value among all who ask while it is being made, or soon after.
type cache[K comparable, V any] struct {
	// changes makes every value stale when it moves.
	changes *atomic.Uint64

	mu      sync.Mutex
	entries map[K]*entry[V]
	sweptAt time.Time
}

type entry[V any] struct {
	value   func() (V, error)
	changes uint64
	madeAt  atomic.Pointer[time.Time]
}

func (c *cache[K, V]) get(key K, produce func() (V, error)) (V, error) {
	c.mu.Lock()
	now, changes := time.Now(), c.changes.Load()
	stale := func(_ K, e *entry[V]) bool {
		madeAt := e.madeAt.Load()
		return e.changes != changes || madeAt != nil && now.Sub(*madeAt) >= freshFor
	}
	if c.entries == nil {
		c.entries = map[K]*entry[V]{}
	} else if now.Sub(c.sweptAt) >= freshFor {
		maps.DeleteFunc(c.entries, stale)
		c.sweptAt = now
	}
	e := c.entries[key]
	if e == nil || stale(key, e) {
		e = &entry[V]{changes: changes}
		e.value = sync.OnceValues(func() (V, error) {
			defer func() { e.madeAt.Store(new(time.Now())) }()
			return produce()
		})
		c.entries[key] = e
	}
	c.mu.Unlock()
	return e.value()
}
