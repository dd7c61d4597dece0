package table

import "unsafe"

// slabRows is how many rows are allocated together.
const slabRows = 32

// slot is the number of a row in a pool. An entry has that in place of a pointer, so the
// garbage collector need not read a table's entries, or be told when they move.
type slot uint32

// pool is the memory of a table's rows, which never move.
type pool struct {
	rowSize uintptr
	slabs   []unsafe.Pointer
	free    []slot
	// Only these two know the rows' type.
	newSlab func() unsafe.Pointer
	wipe    func(row unsafe.Pointer)
}

func newPool[T any]() pool {
	return pool{
		rowSize: unsafe.Sizeof(*new(T)),
		newSlab: func() unsafe.Pointer { return unsafe.Pointer(&make([]T, slabRows)[0]) },
		wipe:    func(row unsafe.Pointer) { *(*T)(row) = *new(T) },
	}
}

func (p *pool) row(at slot) unsafe.Pointer {
	return unsafe.Add(p.slabs[at/slabRows], uintptr(at%slabRows)*p.rowSize)
}

// take returns a slot that no entity has. Its row may hold an old value.
func (p *pool) take() slot {
	if len(p.free) == 0 {
		p.grow()
	}
	at := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return at
}

// grow frees a new slab's slots last first, so that they are taken in the order of their memory.
func (p *pool) grow() {
	p.slabs = append(p.slabs, p.newSlab())
	end := slot(len(p.slabs) * slabRows)
	for i := range slot(slabRows) {
		p.release(end - 1 - i)
	}
}

func (p *pool) release(at slot) { p.free = append(p.free, at) }
