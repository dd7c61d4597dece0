package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/demo/arena"
)

func ExampleMain() {
	cli.Main(arena.Rules)
}

func ExampleProgram() {
	var flags struct {
		Name string `arg:"" help:"Whom to greet."`
	}
	program := cli.Program[arena.World, arena.Input]{Game: arena.Rules, Commands: []cli.Command{{
		Name: "greet", Help: "Say hello.", Flags: &flags,
		Run: func(_ context.Context, stdout, _ io.Writer) error {
			_, err := fmt.Fprintln(stdout, "hello,", flags.Name)
			return err
		},
	}}}

	// A main function calls program.Main instead.
	status := program.Run(context.Background(), []string{"greet", "ada"}, os.Stdout, os.Stderr)
	fmt.Println("exit status", status)
	// Output:
	// hello, ada
	// exit status 0
}
