// Package page is the web page on which arena is played. Its game is package demo/wasm.
//
// It is an example to read and copy. Any release may change it.
package page

import "embed"

// Files is the page, with index.html at its root.
//
//go:embed *.html *.css *.js
var Files embed.FS
