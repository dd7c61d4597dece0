package web

import "net"

// sendBufferBytes carries 320 kB a second over a round trip of 100 ms.
const sendBufferBytes = 32 << 10

// shrinkBuffer keeps stale packets from piling up in a system that cannot tell how many bytes are unsent.
func shrinkBuffer(conn *net.TCPConn) (wait func() error) {
	_ = conn.SetWriteBuffer(sendBufferBytes) // or else the default stays
	return func() error { return nil }
}
