//go:build js

// This is the tutorial's client. It gives page/main.js the functions nextFrame and enlist.
package main

import (
	"context"
	"encoding/json"
	"syscall/js"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/examples/tutorial/rules"
)

func main() {
	page := js.Global()
	c, err := client.Dial(context.Background(), rules.Game, "", client.Config{Name: page.Get("playerName").String()})
	if err != nil {
		page.Call("say", err.Error())
		return
	}
	offer := func(f func(args []js.Value) (any, error)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			result, err := f(args)
			if err != nil {
				page.Call("say", err.Error())
			}
			return result
		})
	}
	page.Set("nextFrame", offer(func(args []js.Value) (any, error) {
		return nextFrame(c, rules.Input{X: int8(args[0].Int()), Y: int8(args[1].Int()), Aim: float32(args[2].Float()), Fire: args[3].Bool()})
	}))
	page.Set("enlist", offer(func(args []js.Value) (any, error) {
		return nil, c.Send(rules.Enlist.With(rules.Side{Team: uint8(args[0].Int())}))
	}))
	page.Call("addEventListener", "pagehide", offer(func([]js.Value) (any, error) { return nil, c.Close() }))
	select {}
}

func nextFrame(c *client.Client[rules.World, rules.Input], controls rules.Input) (string, error) {
	frame, err := c.Update(controls)
	if err != nil {
		return "", err
	}
	shots := []rules.Shot{}
	for shot := range rules.Fired.In(frame.Events) {
		shots = append(shots, shot)
	}
	scene, err := json.Marshal(map[string]any{"me": c.Player(), "world": c.View(), "shots": shots})
	return string(scene), err
}
