module github.com/tickahead/tickahead

go 1.26.0

require (
	github.com/flynn/noise v1.1.0
	golang.org/x/crypto v0.60.0
	golang.org/x/sys v0.50.0
)

require github.com/alecthomas/kong v1.17.0

require pgregory.net/rapid v1.3.0
