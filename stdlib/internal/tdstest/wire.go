package tdstest

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"unicode/utf16"
)

var le = binary.LittleEndian

// The types of packets (MS-TDS 2.2.3.1.1).
const (
	packetBatch, packetRPC, packetReply, packetAttention = 1, 3, 4, 6
	packetBulk, packetLogin, packetPrelogin              = 7, 16, 18
)

const headerSize, endOfMessage = 8, 1

func readMessage(conn net.Conn) (kind byte, message []byte, _ error) {
	for {
		var header [headerSize]byte
		if _, err := io.ReadFull(conn, header[:]); err != nil {
			return 0, nil, err
		}
		body := make([]byte, binary.BigEndian.Uint16(header[2:])-headerSize)
		if _, err := io.ReadFull(conn, body); err != nil {
			return 0, nil, err
		}
		if message = append(message, body...); header[1]&endOfMessage != 0 {
			return header[0], message, nil
		}
	}
}

// writeMessage uses the least size of packet, which any client takes.
func writeMessage(conn net.Conn, kind byte, message []byte, ends bool) error {
	var packets []byte
	for len(message) > 0 {
		size, status := min(len(message), 512-headerSize), byte(0)
		if ends && size == len(message) {
			status = endOfMessage
		}
		packets = binary.BigEndian.AppendUint16(append(packets, kind, status), uint16(size+headerSize))
		packets, message = append(append(packets, 0, 0, 0, 0), message[:size]...), message[size:]
	}
	_, err := conn.Write(packets)
	return err
}

// handshakeConn carries TLS inside PRELOGIN packets until the handshake is over.
type handshakeConn struct {
	net.Conn
	unread bytes.Buffer
	over   bool
}

func (c *handshakeConn) Read(p []byte) (int, error) {
	if c.over {
		return c.Conn.Read(p)
	}
	if c.unread.Len() == 0 {
		_, message, err := readMessage(c.Conn)
		if err != nil {
			return 0, err
		}
		c.unread.Write(message)
	}
	return c.unread.Read(p)
}

func (c *handshakeConn) Write(p []byte) (int, error) {
	if c.over {
		return c.Conn.Write(p)
	}
	return len(p), writeMessage(c.Conn, packetPrelogin, p, true)
}

// cursor reads a message. It panics past the end, which the session reports as a protocol error.
type cursor struct{ rest []byte }

func (c *cursor) take(n int) []byte {
	taken := c.rest[:len(c.rest):len(c.rest)][:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) int { return int(unsigned(c.take(size))) }

// name reads text whose length in characters takes some bytes.
func (c *cursor) name(lengthSize int) string { return fromUTF16(c.take(2 * c.number(lengthSize))) }

func unsigned(raw []byte) uint64 {
	var padded [8]byte
	copy(padded[:], raw)
	return le.Uint64(padded[:])
}

func appendNumber(dst []byte, n, size int) []byte {
	return append(dst, le.AppendUint64(nil, uint64(n))[:size]...)
}

func appendName(dst []byte, name string, lengthSize int) []byte {
	raw := Text(name)
	return append(appendNumber(dst, len(raw)/2, lengthSize), raw...)
}

// Text is the value of an nvarchar.
func Text(s string) []byte {
	raw := []byte{}
	for _, unit := range utf16.Encode([]rune(s)) {
		raw = le.AppendUint16(raw, unit)
	}
	return raw
}

// Int is the value of a bigint.
func Int(n int) []byte { return appendNumber(nil, n, 8) }

func fromUTF16(raw []byte) string {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = le.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}
