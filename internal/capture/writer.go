package capture

import (
	"io"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// Writer writes IPv4 datagrams as a pcap file of Ethernet frames.
type Writer struct {
	file   *pcapgo.Writer
	buffer gopacket.SerializeBuffer
	err    error
}

// NewWriter writes the file's header.
func NewWriter(w io.Writer) *Writer {
	const snapLength = 1 << 18
	file := pcapgo.NewWriter(w)
	return &Writer{file, gopacket.NewSerializeBuffer(), file.WriteFileHeader(snapLength, layers.LinkTypeEthernet)}
}

// Write adds a datagram, at a time since 1970. After an error it does nothing.
func (w *Writer) Write(at time.Duration, from, to netip.AddrPort, id uint16, payload []byte) {
	if w.err != nil {
		return
	}
	ethernet := layers.Ethernet{SrcMAC: localMAC(from), DstMAC: localMAC(to), EthernetType: layers.EthernetTypeIPv4}
	ip := layers.IPv4{Version: 4, TTL: 64, Id: id, Protocol: layers.IPProtocolUDP, SrcIP: from.Addr().AsSlice(), DstIP: to.Addr().AsSlice()}
	udp := layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}
	if w.err = udp.SetNetworkLayerForChecksum(&ip); w.err != nil {
		return
	}
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if w.err = gopacket.SerializeLayers(w.buffer, options, &ethernet, &ip, &udp, gopacket.Payload(payload)); w.err != nil {
		return
	}
	data := w.buffer.Bytes()
	w.err = w.file.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(0, int64(at)), CaptureLength: len(data), Length: len(data)}, data)
}

// Err returns the first error in writing.
func (w *Writer) Err() error { return w.err }

// localMAC makes up a locally administered hardware address.
func localMAC(of netip.AddrPort) []byte {
	return append([]byte{2, 0}, of.Addr().AsSlice()...)
}
