// Package api_test holds go.txt against the public packages. It reads source and runs
// none of it, so it is left out under the race detector, which would only slow it.
package api_test
