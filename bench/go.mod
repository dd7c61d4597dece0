module github.com/tickahead/tickahead/bench

go 1.26.0

require (
	github.com/quic-go/quic-go v0.66.0
	github.com/tickahead/tickahead v0.0.0
)

require (
	github.com/alecthomas/kong v1.17.0 // indirect
	github.com/flynn/noise v1.1.0 // indirect
	golang.org/x/crypto v0.60.0 // indirect
	golang.org/x/net v0.63.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/tickahead/tickahead => ../
