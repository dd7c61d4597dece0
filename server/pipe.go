package server

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/tickahead/tickahead/internal/udp"
)

// pipePackets is how many packets wait in each direction. More are lost, as in a socket.
const pipePackets = 1024

// pipe carries one local client's packets. It has an address with port 0, which
// no packet from a network may have.
type pipe struct {
	server  *Server
	address netip.AddrPort
	down    chan []byte
	closed  chan struct{}
	close   func()
}

// Pipe returns a connection for a client in this process, to give to
// client.Attach. Each Read and Write is one packet. It uses no socket, and
// closes with the server.
func (s *Server) Pipe() io.ReadWriteCloser {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pipeCount++
	address := netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, s.pipeCount)))
	p := &pipe{server: s, address: netip.AddrPortFrom(address, 0), down: make(chan []byte, pipePackets), closed: make(chan struct{})}
	p.close = sync.OnceFunc(func() { close(p.closed) })
	if s.pipes[p.address] = p; s.closed {
		p.close()
	}
	return p
}

// closePipes is called under the lock, once the server has sent its last packet.
func (s *Server) closePipes() {
	for _, p := range s.pipes {
		p.close()
	}
}

// Read gives all that was sent before the pipe closed.
func (p *pipe) Read(buffer []byte) (int, error) {
	select {
	case packet := <-p.down:
		return copy(buffer, packet), nil
	case <-p.closed:
	}
	select {
	case packet := <-p.down:
		return copy(buffer, packet), nil
	default:
		return 0, net.ErrClosed
	}
}

func (p *pipe) Write(packet []byte) (int, error) {
	select {
	case <-p.closed:
		return 0, net.ErrClosed
	default:
	}
	select {
	case p.server.piped <- udp.Datagram{Payload: bytes.Clone(packet), Remote: p.address}:
		p.server.socket.Wake()
	default:
	}
	return len(packet), nil
}

func (p *pipe) Close() error {
	p.close()
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	delete(p.server.pipes, p.address)
	return nil
}

// deliver may be called on a nil pipe, whose client has gone.
func (p *pipe) deliver(packet []byte) {
	if p == nil {
		return
	}
	select {
	case p.down <- bytes.Clone(packet):
	default:
	}
}

// socket is a udp.Socket, or the lack of one.
type socket interface {
	Read(deadline time.Time) ([]udp.Datagram, error)
	Write(batch []udp.Datagram) (failed int)
	Wake()
	Addr() netip.AddrPort
	Close() error
}

// noSocket only waits.
type noSocket chan struct{}

func (s noSocket) Read(deadline time.Time) ([]udp.Datagram, error) {
	select {
	case <-s:
	case <-time.After(time.Until(deadline)):
	}
	return nil, nil
}

func (s noSocket) Wake() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (noSocket) Write(batch []udp.Datagram) int { return len(batch) }
func (noSocket) Addr() netip.AddrPort           { return netip.AddrPort{} }
func (noSocket) Close() error                   { return nil }

func openSocket(addr string) (socket, error) {
	if addr == NoSocket {
		return make(noSocket, 1), nil
	}
	return udp.Listen(addr)
}
