package generate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/sdk/bridge"
)

func TestNamesFollowEachLanguage(t *testing.T) {
	for name, want := range map[string][2]string{
		"VX": {"vx", "vx"}, "PlayerID": {"playerId", "player_id"}, "HTTPPort": {"httpPort", "http_port"}, "IDs": {"ids", "ids"},
		"Vec3D": {"vec3D", "vec3_d"}, "round.over-2": {"roundOver2", "round_over_2"}, "__proto__": {"proto", "proto"},
		"2d": {"n2d", "n2d"}, "--": {"unnamed", "unnamed"}, "名前": {"名前", "u540du524d"},
	} {
		if got := [2]string{camel(name), snake(name)}; got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestAGameCannotTakeANameThatATemplateHas(t *testing.T) {
	for _, c := range []struct {
		template, pattern string
		isReserved        func(string) bool
	}{
		{"client.h.txt", `\{\{P\}\}_(\w+)`, anyOf(strings.ToUpper(cOwnMacros))},
		{"client.h.txt", `\{\{p\}\}_(\w+)\([a-z{]+[ )}]`, anyOf(cOwnGlobals)},
		{"index.d.ts.txt", `(?:interface|type|class) ([A-Z]\w+)`, isTSGlobal},
		{"index.d.ts.txt", `\b([A-Z]\w+)<`, isTSGlobal},
	} {
		found := regexp.MustCompile(c.pattern).FindAllStringSubmatch(string(fill(c.template)), -1)
		if len(found) == 0 {
			t.Errorf("%s has nothing like %s", c.template, c.pattern)
		}
		for _, groups := range found {
			if !c.isReserved(groups[1]) {
				t.Errorf("%s has %s, which is not reserved", c.template, groups[1])
			}
		}
	}
}

func TestNoNameIsGivenTwice(t *testing.T) {
	s := newScope(anyOf("class"))
	for _, c := range [][2]string{{"hp", "hp"}, {"hp", "hp_2"}, {"hp_2", "hp_2_2"}, {"class", "class_"}, {"class", "class_2"}} {
		if got := s.take(c[0]); got != c[1] {
			t.Errorf("%s gives %s, want %s", c[0], got, c[1])
		}
	}
}

type (
	Reply struct{ Text string }
	Vec2  struct{ X, Y float32 }
	grid  = Vec2
)

func TestAGamesTypesKeepTheirNames(t *testing.T) {
	type Vec2 struct{ X, Y int32 } // as if from another package
	type world struct {
		At   grid
		Cell Vec2
	}
	reply := tickahead.NewMessage[Reply]("reply", tickahead.MessageConfig{})
	step := func(*world, *tickahead.Tick[world, struct{}]) {}
	game, err := bridge.New(tickahead.Game[world, struct{}]{Name: "g", Step: step, Uses: tickahead.Uses{reply}})
	if err != nil {
		t.Fatal(err)
	}
	d := &game.Description
	for _, c := range []struct {
		file []byte
		want string
	}{
		{C(d).Header, "g_vec2 at;\n    g_vec2_2 cell;"},
		{C(d).Header, "} g_reply;"},
		{TypeScript(d)["index.d.ts"], "at: Vec2;\n  readonly cell: Vec2_2;"},
		{Godot(d, GodotSystems[0]).Files["types/World.gd"], "var cell: GVec2_2 "},
	} {
		if !strings.Contains(string(c.file), c.want) {
			t.Errorf("there is no %q", c.want)
		}
	}
}
