//go:build !linux && !darwin

package web

import "net"

func limitBacklog(conn *net.TCPConn) (wait func() error) { return shrinkBuffer(conn) }
