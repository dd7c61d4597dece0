package generate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// gdClient gathers the parts of the client's script. A new field of the frame, Property or Method needs no change here.
type gdClient struct {
	*gdLanguage
	members                    *scope
	signals, fields, functions text
	// pairs fills the template.
	pairs []string
}

// client names the library's own members first, so that none depends on the game.
func (g *gdLanguage) client() []byte {
	c := &gdClient{gdLanguage: g, members: newClientScope()}
	c.addFrame()
	c.addCalls()
	c.addSenders()
	c.addEvents()
	c.addMessages()
	c.addInput()
	c.addTables()
	c.set("leave", bridge.LeaveCall)
	return g.fill("client.gd", append(c.pairs, "imports", gdImports,
		"signals", c.signals.String(), "fields", c.fields.String(), "functions", c.functions.String(),
		"world", g.nameOf(g.World), "options", g.nameOf(g.Options), "input", g.nameOf(g.Input), "newInput", g.zeroOf(g.Input))...)
}

func (c *gdClient) set(name string, number int) {
	c.pairs = append(c.pairs, name, strconv.Itoa(number))
}

// addFrame makes a variable of each field, except for the lists that become signals.
func (c *gdClient) addFrame() {
	c.functions.line("\n\nfunc _read_frame(_bytes: PackedByteArray) -> void:")
	for _, f := range c.Frame.Fields {
		name := "world"
		switch f.Name {
		case "Events", "Cancelled", "Shown", "Messages":
			c.set(f.Name, f.Offset)
			continue
		case "World":
		default:
			name = c.members.take(snake(f.Name))
			c.fields.line("var %s: %s = %s", name, c.nameOf(f.Type), c.zeroOf(f.Type))
		}
		c.functions.line("\t%s", c.readInto(f.Type, name, strconv.Itoa(f.Offset)))
	}
	heard := fieldOf(c.Frame, "Events").Type.Elem
	c.set("heardSize", heard.Size)
	c.set("heardID", fieldOf(heard, "ID").Offset)
	c.set("heardEvent", fieldOf(heard, "Event").Offset)
	c.set("messageSize", c.Message.Size)
}

func (c *gdClient) addCalls() {
	for i, call := range c.Calls {
		switch {
		case call.Role == bridge.Rule:
		case call.Role == bridge.Property:
			c.writeCall(&c.functions, c.members.take("get_"+snake(call.Name)), i)
		case call.Role == bridge.Method || call.Name == "Send":
			c.writeCall(&c.functions, c.members.take(snake(call.Name)), i)
		case call.Name == "Servers":
			c.pairs = append(c.pairs, "servers", c.nameOf(call.Result))
			c.writeCall(&c.functions, "_servers", i)
		case call.Name == "Dial" || call.Name == "Overlay":
			c.writeCall(&c.functions, "_"+snake(call.Name), i)
		default:
			c.set(call.Name, i)
		}
	}
}

func (c *gdClient) addSenders() {
	for i, maker := range c.fieldNames(c.Parcel) {
		f := c.Parcel.Fields[i]
		doc, argument := "Sends the message.", "value"
		if i < c.Commands {
			doc = "Sends the command, for the next tick."
		}
		if isEmpty(f.Type) {
			argument = ""
		}
		c.functions.line("\n\n## %s\nfunc %s(%s) -> Error:", doc, c.members.take("send_"+snake(f.Name)), c.valueParameter(f.Type, "value"))
		c.functions.line("\treturn send(%s.%s(%s))", c.nameOf(c.Parcel), maker, argument)
	}
}

// addSignal declares one whose first parameter is a value, and returns the statement that emits it.
func (c *gdClient) addSignal(name, doc string, t *flat.Type, hasID bool) string {
	var parameters, arguments []string
	if !isEmpty(t) {
		parameters = []string{c.valueParameter(t, "value")}
		arguments = []string{c.readNew(t, "_at")}
	}
	if hasID {
		parameters = append(parameters, "id: int")
		arguments = append(arguments, "_id")
	}
	name = c.members.take(name)
	c.signals.line("## %s\nsignal %s(%s)", doc, name, strings.Join(parameters, ", "))
	return fmt.Sprintf("%s.emit(%s)", name, strings.Join(arguments, ", "))
}

var gdStages = []struct{ constant, suffix, doc string }{
	{"HEARD", "", "An event, as soon as it is predicted or known."},
	{"CANCELLED", "_cancelled", "The event with this id was predicted, and did not happen."},
	{"SHOWN", "_shown", "The event's entity is now drawn at the event's tick."},
}

func (c *gdClient) addEvents() {
	c.functions.line("\n\nfunc _emit_event(_kind: int, _bytes: PackedByteArray, _at: int, _stage: _Stage, _id: int) -> void:")
	for _, stage := range gdStages {
		for i, f := range c.Event.Fields {
			emit := c.addSignal(snake(f.Name)+stage.suffix, stage.doc, f.Type, true)
			c.functions.line("\tif _kind == %d and _stage == _Stage.%s:\n\t\t%s", i, stage.constant, emit)
		}
	}
	c.functions.line("\treturn")
}

func (c *gdClient) addMessages() {
	c.functions.line("\n\nfunc _emit_message(_kind: int, _bytes: PackedByteArray, _at: int) -> void:")
	for i, f := range c.Message.Fields {
		c.functions.line("\tif _kind == %d:\n\t\t%s", i, c.addSignal(snake(f.Name)+"_received", "A message from the server.", f.Type, false))
	}
	c.functions.line("\treturn")
}

func (c *gdClient) addInput() {
	c.functions.line("\n\nfunc _write_input() -> _Writer:\n\tvar _out := _Writer.new(%d)\n\t_out.clamps = true", c.Input.Size)
	c.functions.line("\t%s\n\treturn _out", c.write(c.Input, "input", "0", `"input"`))
	c.functions.line("\n\nfunc _clear_sums() -> void:")
	for _, n := range c.numbersIn(c.Input, gdNumber{path: "input"}) {
		if n.has("sum") {
			c.functions.line("\t%s = 0", n.path)
		}
	}
	c.functions.line("\treturn")
}

func (c *gdClient) addTables() {
	c.functions.line("\n\nstatic func _tables_in(_world: %s) -> Dictionary[String, %sEntities]:\n\treturn {", c.nameOf(c.World), c.prefix)
	for _, path := range c.tablePaths(c.World, "") {
		c.functions.line("\t\t%s: _world.%s,", gdString(path), path)
	}
	c.functions.line("\t}")
}
