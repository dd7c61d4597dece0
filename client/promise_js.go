package client

import (
	"context"
	"syscall/js"
)

// try reports whether f ran without a JavaScript exception.
func try(f func()) (ok bool) {
	defer func() {
		switch thrown := recover().(type) {
		case nil, js.Error, *js.ValueError:
		default:
			panic(thrown)
		}
	}()
	f()
	return true
}

// callback is js.FuncOf for a function of one argument.
func callback(f func(js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	})
}

// whenSettled calls f once, on the event loop, with the promise's value or the reason for its failure.
func whenSettled(promise js.Value, f func(value js.Value, ok bool)) {
	var kept, broken js.Func
	settle := func(value js.Value, ok bool) {
		kept.Release()
		broken.Release()
		f(value, ok)
	}
	kept = callback(func(value js.Value) { settle(value, true) })
	broken = callback(func(reason js.Value) { settle(reason, false) })
	promise.Call("then", kept, broken)
}

// await gives up when ctx ends. It must not be called from a callback.
func await(ctx context.Context, promise js.Value) (js.Value, bool) {
	var result js.Value
	settled := make(chan bool, 1)
	whenSettled(promise, func(value js.Value, ok bool) {
		result = value
		settled <- ok
	})
	select {
	case ok := <-settled:
		return result, ok
	case <-ctx.Done():
		return js.Undefined(), false
	}
}

// bytesToJS returns a copy as a Uint8Array.
func bytesToJS(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

var uint8Array = js.Global().Get("Uint8Array")
