package web_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"

	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/web"
)

func ExampleListener() {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "the game's page") })
	listener, err := web.Listen(web.Config{Addr: "127.0.0.1:0", Page: page})
	if err != nil {
		log.Fatal(err)
	}
	// Browsers join through the listener once the server runs. Closing the server closes it too.
	srv, err := server.Listen(arena.Rules, server.Config{Addr: server.NoSocket, Conns: []net.PacketConn{listener}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = srv.Close() }()

	answer, err := http.Get(listener.URL())
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	text, _ := io.ReadAll(answer.Body)
	fmt.Println(string(text))
	// Output: the game's page
}
