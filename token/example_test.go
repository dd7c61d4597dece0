package token_test

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"time"

	"github.com/tickahead/tickahead/token"
)

func ExampleIssue() {
	// The matchmaker keeps the private key. Servers get the public one, as Config.TokenKey.
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	text, err := token.Issue(private, token.Claims{Account: "ada", Room: "duel", Server: "eu-1", Expires: time.Now().Add(5 * time.Minute)})
	if err != nil {
		log.Fatal(err)
	}

	claims, err := token.Verify(public, text, "eu-1")
	fmt.Println(claims.Account, claims.Room, err)
	_, err = token.Verify(public, text, "us-2")
	fmt.Println(err)
	// Output:
	// ada duel <nil>
	// the token is for another server
}
