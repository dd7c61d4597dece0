//go:build linux || darwin

package web

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// unsentBytes is how much may wait in the system, where a newer packet cannot replace it.
const unsentBytes = 2048

// limitBacklog returns a function that waits until few bytes are unsent. Bytes
// in flight do not count, so a long round trip costs no throughput.
func limitBacklog(conn *net.TCPConn) (wait func() error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return func() error { return err }
	}
	var refused error
	err = raw.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentBytes)
	})
	if errors.Join(err, refused) != nil {
		return shrinkBuffer(conn)
	}
	// The option decides when the socket counts as writable. A write alone could still add 64 kB.
	writable := func(fd uintptr) bool {
		count, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0)
		return count > 0 || err != nil
	}
	return func() error { return raw.Write(writable) }
}
