package flat

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/test/allocs"
	"github.com/tickahead/tickahead/internal/test/zoo"
)

func describe[T any](t testing.TB) *Type {
	t.Helper()
	described, err := new(Describer).Describe(reflect.TypeFor[T](), "Value")
	if err != nil {
		t.Fatal(err)
	}
	return described
}

func someID() tickahead.ID {
	id, _ := new(tickahead.Table[struct{}]).Add(struct{}{})
	return id
}

func TestAValueComesBackAsItWas(t *testing.T) {
	keys := new(Keys)
	letterType := describe[zoo.Letter](t)
	letter := zoo.NewLetter(someID())
	buffer := (&Writer{Keys: keys}).Write(letterType, unsafe.Pointer(&letter))
	var got zoo.Letter
	if err := (&Reader{Keys: keys}).Read(letterType, Within(&buffer), 0, unsafe.Pointer(&got)); err != nil || !reflect.DeepEqual(got, letter) {
		t.Errorf("it comes back as %v: %v", got, err)
	}
}

func TestWhatOnlyTheServerHasIsNotWritten(t *testing.T) {
	type mixed struct {
		A      uint8
		Secret uint8 `net:"min=0, server"`
		B      uint16
		Local  uint32 `net:"-"`
	}
	value := mixed{1, 2, 3, 4}
	if got := new(Writer).Write(describe[mixed](t), unsafe.Pointer(&value)); !slices.Equal(got, []byte{1, 0, 3, 0, 0, 0, 0, 0}) {
		t.Errorf("it writes %v", got)
	}
}

func TestWhatCannotCrossIsNamed(t *testing.T) {
	type list struct{ Next []list }
	for want, value := range map[string]any{
		"list.Next: flat.list contains itself":                                     list{},
		"Value.M: a value of type map[int]int cannot be given to another language": struct{ M map[int]int }{},
	} {
		if _, err := new(Describer).Describe(reflect.TypeOf(value), "Value"); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAGenericStructIsNamedAfterItsArguments(t *testing.T) {
	for want, described := range map[string]*Type{
		"Pair_int8":        describe[zoo.Pair[int8]](t),
		"Pair_Pair_Animal": describe[zoo.Pair[zoo.Pair[zoo.Animal]]](t),
		"Pair_2_ID":        describe[zoo.Pair[[2]tickahead.ID]](t),
		"Pair":             describe[zoo.Pair[struct{ X, Y int8 }]](t),
	} {
		if described.Name != want {
			t.Errorf("%v is called %s, want %s", described.GoType(), described.Name, want)
		}
	}
}

func TestAnIDOfTheGamesOwnTypeIsAKey(t *testing.T) {
	type shipID tickahead.ID
	keys := new(Keys)
	id := someID()
	buffer := (&Writer{Keys: keys}).Write(describe[shipID](t), unsafe.Pointer(&id))
	if describe[shipID](t).Kind != ID || binary.LittleEndian.Uint32(buffer) != keys.Of(*(*ident.ID)(unsafe.Pointer(&id))) {
		t.Errorf("it is written as %v", buffer)
	}
}

func TestAnEntityThatIsOnlyAnIDIsAStruct(t *testing.T) {
	entity := describe[tickahead.Table[tickahead.ID]](t).Elem
	if entity.Kind != Struct || len(entity.Fields) != 1 || entity.Fields[0].Type.Kind != ID {
		t.Errorf("it is %+v", entity)
	}
}

// pen writes one table.
type pen struct {
	animals tickahead.Table[zoo.Animal]
	layout  *Type
	writer  Writer
}

func newPen(t testing.TB, count int) (p *pen, ids []tickahead.ID) {
	p = &pen{layout: describe[tickahead.Table[zoo.Animal]](t), writer: Writer{Keys: new(Keys)}}
	for range count {
		id, _ := p.animals.Add(zoo.Animal{Name: "cat"})
		ids = append(ids, id)
	}
	return p, ids
}

func (p *pen) write() (keys, added, removed []uint32) {
	buffer := p.writer.Write(p.layout, unsafe.Pointer(&p.animals))
	numbers := func(pointer, count int) (list []uint32) {
		for i := range binary.LittleEndian.Uint64(buffer[count:]) {
			list = append(list, binary.LittleEndian.Uint32(buffer[binary.LittleEndian.Uint64(buffer[pointer:])+keySize*i:]))
		}
		return list
	}
	return numbers(TableIDs, SliceCount), numbers(TableAdded, TableAdded+SliceCount), numbers(TableRemoved, TableRemoved+SliceCount)
}

func TestEntitiesKeepTheirKeys(t *testing.T) {
	p, ids := newPen(t, 4)
	p.write()
	p.animals.Remove(ids[0])
	p.animals.Remove(ids[2])
	p.animals.Add(zoo.Animal{})
	keys, added, removed := p.write()
	if !slices.Equal(keys, []uint32{2, 4, 5}) || !slices.Equal(added, []uint32{2}) || !slices.Equal(removed, []uint32{1, 3}) {
		t.Errorf("the keys are %v, with %v added and %v removed", keys, added, removed)
	}
}

func TestOnlyAnIDThatIsLongUnseenIsForgotten(t *testing.T) {
	p, _ := newPen(t, 1)
	keys := p.writer.Keys
	p.write()
	kept, lost := keys.Of(ident.ID{Birth: -1}), keys.Of(ident.ID{Birth: -2})
	for generation := range 4 {
		for i := range KeptKeys {
			keys.Of(ident.ID{Birth: ident.Tick(generation + 1), Serial: uint32(i)})
		}
		keys.Age()
		if now, added, _ := p.write(); now[0] != 1 || added != nil {
			t.Fatalf("an entity that stays has the key %v", now)
		}
		if id, known := keys.ID(kept); !known || id.Birth != -1 {
			t.Fatalf("a key that is in use gives %v", id)
		}
	}
	_, stays := keys.ID(1)
	if _, known := keys.ID(lost); known || !stays || len(keys.old.ids)+len(keys.young.ids) > 2*KeptKeys {
		t.Errorf("it knows the lost key: %t; the entity's: %t; and %d old ones", known, stays, len(keys.old.ids))
	}
}

func TestKeysPassOverThoseInUseAsTheyWrap(t *testing.T) {
	keys := new(Keys)
	keys.Of(ident.ID{Birth: 1})
	keys.last = math.MaxUint32 - 1
	if got := []uint32{keys.Of(ident.ID{Birth: 2}), keys.Of(ident.ID{Birth: 3})}; !slices.Equal(got, []uint32{math.MaxUint32, 2}) {
		t.Errorf("the keys are %v", got)
	}
}

func TestASteadyWriteAllocatesNothing(t *testing.T) {
	p, _ := newPen(t, 1000)
	p.write()
	p.write()
	if count := allocs.Count(func() { p.writer.Write(p.layout, unsafe.Pointer(&p.animals)) }); count != 0 {
		t.Errorf("it allocates %d times", count)
	}
}

func TestALengthIsCheckedBeforeItsMemory(t *testing.T) {
	for length, want := range map[uint64]error{MaxBytes - sliceSize: errBadPointer, MaxBytes - sliceSize + 1: errTooLarge, math.MaxUint64: errTooLarge} {
		buffer := binary.LittleEndian.AppendUint64(make([]byte, pointerSize), length)
		if err := new(Reader).Read(describe[string](t), Within(&buffer), 0, unsafe.Pointer(new(string))); !errors.Is(err, want) {
			t.Errorf("a length of %d gives %v", length, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	keys := new(Keys)
	letterType := describe[zoo.Letter](f)
	letter := zoo.NewLetter(someID())
	letter.Blob = nil
	f.Add((&Writer{Keys: keys}).Write(letterType, unsafe.Pointer(&letter)))
	f.Fuzz(func(t *testing.T, buffer []byte) {
		var first, second zoo.Letter
		if (&Reader{Keys: keys}).Read(letterType, Within(&buffer), 0, unsafe.Pointer(&first)) != nil {
			return
		}
		again := (&Writer{Keys: keys}).Write(letterType, unsafe.Pointer(&first))
		if err := (&Reader{Keys: keys}).Read(letterType, Within(&again), 0, unsafe.Pointer(&second)); err != nil || zoo.Dump(&first) != zoo.Dump(&second) {
			t.Errorf("%v comes back as %v: %v", first, second, err)
		}
	})
}
