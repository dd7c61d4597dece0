package agones

import "net/http"

// SetTransport takes the place of the socket, so that a test can run on simulated time.
func (s *Sidecar) SetTransport(transport http.RoundTripper) { s.client.Transport = transport }
